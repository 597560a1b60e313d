import { rmSync } from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import { writeHeartbeat, writeOwner } from '../../activities/process/turn-folder.ts';
import { homePath } from '../../activities/store/home.ts';
import { turnFolder } from '../../activities/store/launch.ts';
import { identify } from '../../activities/store/process-identity.ts';
import { localRun } from '../../client/runs/find.ts';
import { statusOf } from '../../core/journal/select.ts';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import { hostLock } from '../../worker/host/state.ts';
import { writeRun } from './journal.ts';
import { scratchFolder } from './scratch.ts';

/** Words that would retitle, clear and recolour a terminal. */
export const HOSTILE = 'safe\u001b]0;title\u0007\u001b[2J\u009b31m\u202e\rwords';

/** A made-up run in a home of its own. This process holds the host's lock, so the run counts as served. */
export function madeUpRun(options = {}) {
  vi.stubEnv('OUROBOROS_HOME', scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const { launch, append } = writeRun({ checkout: scratchFolder(), ...options });
  const run = localRun(launch);
  const host = {
    up: () => hostLock().tryTake(),
    down: () => rmSync(homePath('host'), { recursive: true }),
  };
  host.up();

  /** Makes the turn in flight a running one, with these tool calls. */
  async function callTools(tools) {
    const folder = turnFolder(launch, (await run.read()).view.turn.id);
    writeOwner(folder, { kind: 'supervised', startedAt: Date.now(), supervisor: identify(process.pid), marker: 'm' });
    writeHeartbeat(folder, { at: Date.now(), progress: { tools }, processes: [] });
  }

  /** The run as another machine sees it. */
  const elsewhere = {
    launch: null,
    read: async () => {
      const view = JSON.parse(JSON.stringify(snapshotOf((await run.read()).view)));
      return { view, status: statusOf(view, true) };
    },
  };
  return { run, launch, append, host, callTools, elsewhere };
}

/** A block on the first harness of a made-up run. */
export function blockOn(reason, more = {}) {
  const now = Date.now();
  const block = { harness: 'claude', account: 'claude', scope: 'account', model: null, reason };
  return { type: 'blocks', blocks: [{ ...block, since: now, until: null, retryAt: now + 600_000, ...more }] };
}

/** Collects what is printed for the rest of the test. The function that it gives returns all of it so far. */
export function capturedOutput() {
  const write = vi.spyOn(process.stdout, 'write').mockImplementation(() => true);
  onTestFinished(() => write.mockRestore());
  return () => write.mock.calls.map(([text]) => text).join('');
}

export async function printedBy(action) {
  const write = vi.spyOn(process.stdout, 'write').mockImplementation(() => true);
  try {
    await action();
    return write.mock.calls.map(([text]) => text).join('');
  } finally {
    write.mockRestore();
  }
}
