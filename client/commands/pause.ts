import { iterationWord } from '../../core/journal/facts/progress.ts';
import { commandLine } from '../../core/shell.ts';
import { workerReady } from '../../worker/host/ensure.ts';
import { sendControl } from '../runs/control.ts';
import { findRun } from '../runs/find.ts';
import { say } from '../terminal/output.ts';

export async function pause(name: string | undefined): Promise<void> {
  const run = await findRun(name);
  await sendControl(run, { kind: 'pause' });
  const { view } = await run.read();
  const resuming = commandLine('ouroboros', 'resume', ...(name === undefined ? [] : [name]));
  say(
    `"${view.run}" starts no more actor turns until "${resuming}". Any ${iterationWord(view)} in flight is finished.`,
  );
}

/** Sending the message starts the host, which is all that a run interrupted by a reboot needs. */
export async function resume(name: string | undefined): Promise<void> {
  const run = await findRun(name);
  const { view, status } = await run.read();
  const held = status === 'interrupted' || view.pause !== null;
  await sendControl(run, { kind: 'resume' });
  if (view.outage) await workerReady();
  say(held ? `"${view.run}" goes on from where it was.` : `"${view.run}" was not paused.`);
}

export async function refresh(name: string | undefined): Promise<void> {
  const run = await findRun(name);
  await sendControl(run, { kind: 'refresh' });
  say(`"${(await run.read()).view.run}" has forgotten its blocks, and tries its preferred agents again.`);
}
