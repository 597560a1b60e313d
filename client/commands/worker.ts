import { isAbsolute } from 'node:path';
import { flagValue } from '../../activities/launch/flags.ts';
import { parseCount, parseDuration } from '../../core/config/quantities.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { poolQueue } from '../../core/pool/request.ts';
import { redact } from '../../core/redact.ts';
import { sharedCluster } from '../../worker/cluster/namespace.ts';
import { log } from '../../worker/log.ts';
import { servePool } from '../../worker/pool/serve.ts';

interface WorkerOptions {
  pool: string;
  allow: string[];
  slots?: string;
  lease?: string;
  steering: boolean;
}

const DEFAULT_LEASE_MS = 60_000;
const SHORTEST_LEASE_MS = 3000;

export async function worker({ pool, allow, steering, ...options }: WorkerOptions): Promise<void> {
  poolQueue(pool);
  allow.forEach(checkGlob);
  const slots = flagValue('--slots', options.slots, parseCount) ?? 1;
  const timeoutMs = flagValue('--lease', options.lease, parseDuration) ?? DEFAULT_LEASE_MS;
  if (timeoutMs < SHORTEST_LEASE_MS) throw new UsageError(`--lease: expected 3s or more, found "${options.lease}".`);
  const cluster = await sharedCluster();
  const { address, namespace, uiUrl } = cluster;
  const terms = { allow, slots, timeoutMs, steerable: steering };
  try {
    await servePool(pool, cluster, { ...terms, cluster: { address, namespace, uiUrl } });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    log('error', messageOf(error), { stack: error });
    process.exitCode = 1;
  }
  // The SDK's connections would keep the process alive.
  process.exit();
}

function checkGlob(glob: string): void {
  if (/^(?!ssh:)\w+:\/\/[^/]*@|^ssh:\/\/[^/]*:[^/]*@/.test(glob))
    throw new UsageError('--allow: expected no credentials in the address. Give them to git, by a credential helper.');
  if (!glob.startsWith('*') && !glob.includes(':') && !isAbsolute(glob))
    throw new UsageError(
      `--allow: expected a glob over whole addresses, such as "https://example.com/team/*", found "${redact(glob, [])}".`,
    );
}
