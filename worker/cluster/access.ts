import { loadClientConnectConfig } from '@temporalio/envconfig';
import type { NativeConnectionOptions } from '@temporalio/worker';
import * as z from 'zod/mini';
import { homePath } from '../../activities/store/home.ts';
import { readStored } from '../../activities/store/stored-file.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import type { Cluster } from './cluster.ts';

const optionalText = z.optional(z.string());

/** How to connect to a shared cluster. It holds keys: never log it. Certificates are PEM text, so that it is JSON. */
const accessSchema = z.object({
  address: z.string(),
  namespace: z.string(),
  apiKey: optionalText,
  metadata: z.optional(z.record(z.string(), z.string())),
  tls: z.union([
    z.literal(false),
    z.object({ serverName: optionalText, authority: optionalText, certificate: optionalText, key: optionalText }),
  ]),
});
export type ClusterAccess = z.infer<typeof accessSchema>;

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
  return readStored(homePath('host', 'cluster.json'), z.object({ access: z.nullable(accessSchema) }))?.access ?? null;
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
