import { setTimeout as sleep } from 'node:timers/promises';
import { isDiskFull } from '../../activities/launch/full-disk.ts';
import { isLive } from '../../activities/store/runs.ts';
import { requestStop } from '../../activities/store/task-requests.ts';
import { isIdle } from '../../core/backlog/queue.ts';
import { workInFlight } from '../../core/journal/facts/progress.ts';
import { commandLine } from '../../core/shell.ts';
import { sendControl } from '../runs/control.ts';
import { type FoundRun, findRun, findTask } from '../runs/find.ts';
import { say } from '../terminal/output.ts';

const CLOSED_WITHIN_MS = 30_000;

export async function stop(name: string | undefined, options: { now?: boolean }): Promise<void> {
  const listed = findTask(name);
  if (listed && isIdle(listed.task) && isLive(listed.backlog)) {
    requestStop(listed.backlog, listed.task.id);
    return say(`"${listed.backlog.run}" goes on without the task ${listed.task.id}, and those that come after it.`);
  }
  say(await stopRun(await findRun(name), name, options));
}

/** Returns what to tell the user, since the page calls it too. */
export async function stopRun(run: FoundRun, name: string | undefined, options: { now?: boolean }): Promise<string> {
  const { view, status } = await run.read();
  if (status === 'stopped') return `"${view.run}" has already stopped.`;
  // Do not resume an interrupted run just to finish its iteration. On a full disk it cannot finish.
  const now = options.now || status === 'interrupted' || (run.launch !== null && isDiskFull());
  await sendControl(run, { kind: now ? 'stop_now' : 'stop' });
  const typed = name === undefined ? [] : [name];
  if (!now && status === 'running') {
    const atOnce = commandLine('ouroboros', 'stop', ...typed, '--now');
    const when = `${workInFlight(view)}${view.userFlow ? ', even in the middle of a round' : ''}`;
    return `"${view.run}" will stop after ${when}. To end it at once: ${atOnce}`;
  }

  for (const deadline = Date.now() + CLOSED_WITHIN_MS; Date.now() < deadline; await sleep(run.launch ? 50 : 500)) {
    if ((await run.read()).status === 'stopped')
      return `"${view.run}" has stopped. See what it did with "${commandLine('ouroboros', 'report', ...typed)}".`;
  }
  const when = view.keepsPullRequest ? 'its worker has pushed the last kept work' : 'its worker answers';
  return `"${view.run}" has been told to stop, and will as soon as ${when}.`;
}
