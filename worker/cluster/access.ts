import { existsSync } from 'node:fs';
import { unescape as unescapeUrl } from 'node:querystring';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import type { NativeConnectionOptions } from '@temporalio/worker';
import * as z from 'zod/mini';
import { writeJson } from '../../activities/store/files.ts';
import { homePath } from '../../activities/store/home.ts';
import { proxyFor } from '../../activities/store/proxy.ts';
import type { Fallback } from '../../activities/store/repair.ts';
import { readStored } from '../../activities/store/stored-file.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { FORMAT_VERSION } from '../../core/stored.ts';
import type { Cluster } from './cluster.ts';

const optionalText = z.optional(z.string());

/** How to connect to a shared cluster. It holds keys: never log it. Certificates are PEM text, so that it is JSON. */
const accessSchema = z.object({
  address: z.string(),
  namespace: z.string(),
  apiKey: optionalText,
  /** The URL of the proxy to connect through. */
  proxy: optionalText,
  metadata: z.optional(z.record(z.string(), z.string())),
  tls: z.union([
    z.literal(false),
    z.object({ serverName: optionalText, authority: optionalText, certificate: optionalText, key: optionalText }),
  ]),
});
export type ClusterAccess = z.infer<typeof accessSchema>;

type ConnectionOptions = Pick<NativeConnectionOptions, 'address' | 'apiKey' | 'metadata' | 'tls' | 'proxy'>;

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
    proxy: clusterProxy(address),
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
  const fallback = (): Fallback => ({ text: null, effect: 'The host writes it anew.' });
  return readStored(clusterFile(), z.object({ access: z.nullable(accessSchema) }), fallback)?.access ?? null;
}

/** The worker connects with it, and `up` finds the cluster by it after a reboot. It holds keys, so it has no copy. */
export function rememberCluster(access: ClusterAccess | null): void {
  if (isRemembered(access) && existsSync(clusterFile())) return;
  writeJson(clusterFile(), { version: FORMAT_VERSION, access }, { durable: true });
}

export function isRemembered(access: ClusterAccess | null): boolean {
  return JSON.stringify(access) === JSON.stringify(rememberedCluster());
}

function clusterFile(): string {
  return homePath('host', 'cluster.json');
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
  const { address, apiKey, metadata, tls, proxy } = access;
  return {
    address,
    proxy: proxy ? tunnelThrough(new URL(proxy)) : undefined,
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

/** gRPC tunnels with or without TLS, and has variables of its own, which come first. */
function clusterProxy(address: string): string | undefined {
  const { env } = process;
  const variables = {
    https_proxy: env.grpc_proxy || env.https_proxy || env.HTTPS_PROXY || env.http_proxy,
    no_proxy: env.no_grpc_proxy || env.no_proxy || env.NO_PROXY,
  };
  const url = `https://${withPort(address)}`;
  const proxy = URL.canParse(url) ? proxyFor(new URL(url), variables) : null;
  if (!proxy?.startsWith('https:')) return proxy ?? undefined;
  throw new UsageError(
    `Temporal needs a proxy whose URL starts with http://. Fix HTTPS_PROXY, or add ${address} to NO_PROXY.`,
  );
}

export function withPort(address: string): string {
  return /:\d+$/.test(address) ? address : `${address}:7233`;
}

function tunnelThrough({ hostname, port, username, password }: URL): ConnectionOptions['proxy'] {
  const basicAuth = username ? { username: unescapeUrl(username), password: unescapeUrl(password) } : undefined;
  return { type: 'http-connect', targetHost: `${hostname}:${port || 80}`, basicAuth };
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
