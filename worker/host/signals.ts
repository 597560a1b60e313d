import { spawn } from 'node:child_process'; // execa would add 7 MB to the waiting host.
import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '../log.ts';
import type { HostContext } from './context.ts';

/** Signals that arrive this close together were sent together. */
const TOGETHER_MS = 500;
/** A busy machine can take this long to signal every process. */
const SHUTDOWN_MS = 5000;

/**
 * Decides which signals end the host. SIGINT and SIGHUP do. SIGTERM may be an agent's, aimed at every `node`, so it
 * counts only as part of a shutdown, or when it comes to a foreground host alone, as a service manager's does.
 */
export function endOnSignals(host: HostContext, { foreground }: { foreground: boolean }): void {
  for (const name of ['SIGINT', 'SIGHUP']) process.on(name, () => host.ending.abort(`it got ${name}`));
  let terminatedAt = -Infinity;
  let sentinelKilledAt = -Infinity;
  const endIfShuttingDown = (): void => {
    if (Math.abs(terminatedAt - sentinelKilledAt) < SHUTDOWN_MS) host.ending.abort('it got SIGTERM');
  };
  keepSentinel(() => {
    sentinelKilledAt = performance.now();
    endIfShuttingDown();
  });
  process.on('SIGTERM', async () => {
    terminatedAt = performance.now();
    endIfShuttingDown();
    await sleep(TOGETHER_MS);
    // A busy worker reports its own signal late.
    if (foreground) await Promise.race([host.hearFromWorker?.(), sleep(SHUTDOWN_MS, null, { ref: false })]);
    const cameAlone = host.workerTerminatedAt < terminatedAt - TOGETHER_MS;
    if (foreground && cameAlone) host.ending.abort('it got SIGTERM');
    if (!host.ending.signal.aborted) log('warn', 'Ignoring SIGTERM. "ouroboros down" stops the host');
  });
}

/** Keeps a child that nobody has a reason to signal. When it is signalled, every process is. It ends with its input. */
function keepSentinel(onKilled: () => void): void {
  const sentinel = spawn('cat', { cwd: '/', stdio: ['pipe', 'ignore', 'ignore'] });
  sentinel.on('error', () => {});
  sentinel.on('exit', (_code, signal) => {
    if (signal === 'SIGTERM') onKilled();
    setTimeout(keepSentinel, TOGETHER_MS, onKilled);
  });
}
