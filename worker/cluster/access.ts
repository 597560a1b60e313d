import { loadClientConnectConfig } from '@temporalio/envconfig';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { readJson } from '../../activities/store/files.ts';
import { homePath } from '../../activities/store/home.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import type { Cluster } from './cluster.ts';

/** How to get into a shared cluster. It holds keys: never log it. Certificates are PEM text, so that it is JSON. */
export interface ClusterAccess {
  address: string;
  namespace: string;
  apiKey?: string;
  metadata?: Record<string, string>;
  tls: false | { serverName?: string; authority?: string; certificate?: string; key?: string };
}

type ConnectionOptions = Pick<NativeConnectionOptions, 'address' | 'apiKey' | 'metadata' | 'tls'>;

/** The cluster that Temporal's own variables and profiles name, or `null` for the embedded server. */
export function configuredCluster(): ClusterAccess | null {
  const { namespace, connectionOptions } = loadSettings();
  const { address, apiKey, tls } = connectionOptions;
  if (!address) return null;
  const { serverNameOverride, serverRootCACertificate, clientCertPair } = tls && tls !== true ? tls : {};
  return {
    address,
    namespace: namespace || 'default',
    apiKey,
    metadata: connectionOptions.metadata as ClusterAccess['metadata'],
    tls: tls
      ? {
          serverName: serverNameOverride,
          authority: asText(serverRootCACertificate),
          certificate: asText(clientCertPair?.crt),
          key: asText(clientCertPair?.key),
        }
      : false,
  };
}

/** The cluster that this home's host last served, or `null` for the embedded server. */
export function rememberedCluster(): ClusterAccess | null {
  return readJson<{ access: ClusterAccess | null }>(homePath('host', 'cluster.json'))?.access ?? null;
}

export function isSameCluster(a: Place | null, b: Place | null): boolean {
  return a?.address === b?.address && a?.namespace === b?.namespace;
}

type Place = Pick<Cluster, 'address' | 'namespace'>;

/** Options for either kind of connection, with this shell's keys for the cluster or else those its host was given. */
export function connectionOptions(cluster: Cluster): ConnectionOptions {
  const known = cluster.embedded ? [] : [configuredCluster(), rememberedCluster()];
  const access = known.find((candidate) => isSameCluster(candidate, cluster));
  if (!access) return { address: cluster.address };
  const { address, apiKey, metadata, tls } = access;
  return {
    address,
    apiKey,
    metadata,
    tls: tls && {
      serverNameOverride: tls.serverName,
      serverRootCACertificate: tls.authority ? Buffer.from(tls.authority) : undefined,
      clientCertPair:
        tls.certificate && tls.key ? { crt: Buffer.from(tls.certificate), key: Buffer.from(tls.key) } : undefined,
    },
  };
}

function loadSettings(disableFile = false): ReturnType<typeof loadClientConnectConfig> {
  // To a shell's user an empty variable is an unset one. To envconfig, an empty API key turns TLS on.
  const set = Object.entries(process.env).filter((entry): entry is [string, string] => Boolean(entry[1]));
  try {
    return loadClientConnectConfig({ overrideEnvVars: Object.fromEntries(set), disableFile });
  } catch (error) {
    // envconfig throws on a file with no profile in it, such as an empty one.
    const hasNoProfiles = error instanceof TypeError && error.message.endsWith("(reading 'default')");
    if (hasNoProfiles && !disableFile) return loadSettings(true);
    // The first line only: a TOML error goes on to quote the file, keys and all.
    const [cause] = messageOf(error).split('\n');
    throw new UsageError(`Temporal's settings cannot be read: ${cause}. Check TEMPORAL_* and temporal.toml.`);
  }
}

function asText(bytes: Uint8Array | undefined): string | undefined {
  return bytes && Buffer.from(bytes).toString();
}
