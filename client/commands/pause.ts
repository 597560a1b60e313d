import { iterationWord } from '../../core/journal/facts/progress.ts';
import { commandLine } from '../../core/shell.ts';
import { workerReady } from '../../worker/host/ensure.ts';
import { sendControl } from '../runs/control.ts';
import { type FoundRun, findRun } from '../runs/find.ts';
import { say } from '../terminal/output.ts';

export async function pause(name: string | undefined): Promise<void> {
  say(await pauseRun(await findRun(name), name));
}

export async function resume(name: string | undefined): Promise<void> {
  say(await resumeRun(await findRun(name)));
}

export async function refresh(name: string | undefined): Promise<void> {
  say(await refreshRun(await findRun(name)));
}

/** Like the two below, it returns what to tell the user, since the page calls it too. */
export async function pauseRun(run: FoundRun, name: string | undefined): Promise<string> {
  await sendControl(run, { kind: 'pause' });
  const { view } = await run.read();
  const resuming = commandLine('ouroboros', 'resume', ...(name === undefined ? [] : [name]));
  const unit = view.userFlow ? 'call' : iterationWord(view);
  return `"${view.run}" starts no more actor turns until "${resuming}". Any ${unit} in flight is finished.`;
}

/** Sending the message starts the host, which is all that a run interrupted by a reboot needs. */
export async function resumeRun(run: FoundRun): Promise<string> {
  const { view, status } = await run.read();
  const held = status === 'interrupted' || view.pause !== null;
  await sendControl(run, { kind: 'resume' });
  if (view.outage) await workerReady();
  return held ? `"${view.run}" goes on from where it was.` : `"${view.run}" was not paused.`;
}

export async function refreshRun(run: FoundRun): Promise<string> {
  await sendControl(run, { kind: 'refresh' });
  return `"${(await run.read()).view.run}" no longer counts any agent as blocked, and tries its preferred agents again.`;
}
