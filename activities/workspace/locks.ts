import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { hasCode } from '../../core/errors.ts';
import { digest } from '../store/digest.ts';
import { hasEnvironment } from '../store/environment.ts';
import { homeFolder } from '../store/home.ts';
import { readView } from '../store/journal.ts';
import { readLaunch, runPath } from '../store/launch.ts';
import { FileLock, ProcessLock, processSchema } from '../store/lock.ts';
import { isRunning, ownIdentity } from '../store/process-identity.ts';
import { withGitEnvironment } from './git/command.ts';
import { launchEnvironment } from './sandbox/outside.ts';

const holderSchema = z.object({
  runId: z.string(),
  id: z.string(),
  run: z.string(),
  dir: z.string(),
  /** The process that is preparing the launch. It holds the lock until the launch is in the journal. */
  launcher: z.nullable(processSchema),
});
type Holder = z.infer<typeof holderSchema>;

/** A holder that keeps a run's step lock for longer than this is reported. It is never overridden: it may only be slow. */
const STEP_LOCK_TIMEOUT_MS = 30_000;

const stepQueues = new Map<string, Promise<unknown>>();

/** The folder for a checkout's state, shared by all its runs. */
export function checkoutFolder(dir: string): string {
  return homeFolder('locks', digest(dir, 16));
}

/**
 * Allows one live launch per checkout and per run. `heldBy` names the conflicting run. `handOver`
 * passes the locks from this process to the launch, after which they expire when the launch stops or moves.
 */
export function lockLaunch({ runId, id, run, dir }: Omit<Holder, 'launcher'>): {
  heldBy: string | null;
  handOver(): void;
} {
  const self = { runId, id, run, dir, launcher: ownIdentity() };
  const isOther = (holder: Holder): boolean => holder.id !== id && isLive(holder);
  const taken: FileLock<Holder>[] = [];
  const handOver = (): void => {
    for (const lock of taken) lock.update({ ...self, launcher: null });
  };
  for (const lock of [
    new FileLock(checkoutFolder(dir), holderSchema, (holder) => isOther(holder) && currentDir(holder) === dir),
    new FileLock(homeFolder('locks', runId), holderSchema, isOther),
  ]) {
    const other = lock.take(self);
    if (other) return { heldBy: other.run, handOver };
    taken.push(lock);
  }
  return { heldBy: null, handOver };
}

/**
 * Runs one step of a run at a time, in order of arrival. After a missed heartbeat Temporal starts a second attempt
 * while the first may still be in the middle of a git command. The step's git has the launch's environment.
 */
export function exclusively<T>(runId: string, step: () => T | Promise<T>): Promise<T> {
  const result = (stepQueues.get(runId) ?? Promise.resolve()).then(() =>
    withStepLock(runId, () => inLaunchEnvironment(runId, step)),
  );
  const settled = result.catch(() => {});
  stepQueues.set(runId, settled);
  void settled.then(() => stepQueues.get(runId) === settled && stepQueues.delete(runId));
  return result;
}

async function inLaunchEnvironment<T>(runId: string, step: () => T | Promise<T>): Promise<T> {
  return hasEnvironment(runId) ? withGitEnvironment(await launchEnvironment(runId), step) : step();
}

/** With no server to signal, `stop --now` closes the run from its own process, beside a worker that may be mid-step. */
async function withStepLock<T>(runId: string, step: () => T | Promise<T>): Promise<T> {
  const lock = new ProcessLock(
    runPath(runId, 'step-lock'),
    (holder) => holder.pid !== process.pid && isRunning(holder),
  );
  if (!existsSync(runPath(runId))) return step();
  const message = (pid: number | undefined): string =>
    `Process ${pid} is still in a step of this run. If it hangs, end it with "ouroboros down", and try again.`;
  try {
    await lock.acquire({ timeout: { ms: STEP_LOCK_TIMEOUT_MS, message } });
  } catch (error) {
    // A run must be able to stop on a full disk.
    if (hasCode(error, 'ENOSPC', 'EDQUOT')) return step();
    throw error;
  }
  try {
    return await step();
  } finally {
    lock.release();
  }
}

function isLive({ runId, id, launcher }: Holder): boolean {
  const view = readView(runId);
  if (view?.launch === id) return !view.stopped && hasEnvironment(runId);
  return launcher !== null && isRunning(launcher);
}

function currentDir({ runId, id, dir }: Holder): string {
  const launch = readLaunch(runId);
  return launch?.id === id ? launch.dir : dir;
}
