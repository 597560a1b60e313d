import { randomUUID } from 'node:crypto';
import { isLive } from '../../activities/store/runs.ts';
import { requestSteering } from '../../activities/store/task-requests.ts';
import { isIdle } from '../../core/backlog/queue.ts';
import { UsageError } from '../../core/errors.ts';
import { MAX_STEERING } from '../../core/run/control.ts';
import { refuseSecrets, steerRun } from '../runs/control.ts';
import { type FoundRun, findRun, findTask, localRun } from '../runs/find.ts';
import { howToGoOn, refuseOneAgentLoop } from '../runs/guard.ts';
import { say } from '../terminal/output.ts';

export async function steer(words: string[], options: { run?: string }): Promise<void> {
  const text = words.join(' ').trim();
  refuseBadText(text);
  const named = options.run === undefined && (await taskNamedFirst(words));
  if (named) return steer(words.slice(1), { run: named });
  const listed = findTask(options.run);
  if (listed?.task.state === 'done')
    throw new UsageError(
      `The task ${listed.task.id} is done, so no actor would get this. Add a task for what is left.`,
    );
  if (listed?.task.runId === null) {
    refuseSecrets(localRun(listed.backlog), text);
    requestSteering(listed.backlog, { task: listed.task.id, id: randomUUID(), text });
    return say(`The task ${listed.task.id} has not started. Its first actor and critic will get it.`);
  }
  const goesBack = listed && isIdle(listed.task) && isLive(listed.backlog) ? listed.task.id : undefined;
  say(await sendSteering(await findRun(options.run), text, goesBack));
}

/** `stop` and `pause` take a task's id first. Read as text, it would send one task's message to every task. */
async function taskNamedFirst([first, message = '', ...more]: string[]): Promise<string | undefined> {
  if (more.length > 0 || !message.includes(' ')) return undefined;
  const { view } = await (await findRun(undefined)).read();
  const task = view.tasks.find(({ id }) => first === id || first === `${view.run}.${id}`);
  return task && `${view.run}.${task.id}`;
}

/** Returns what to tell the user, since the page calls it too. `idleTask` is the run's task, if its backlog will start it again. */
export async function sendSteering(run: FoundRun, text: string, idleTask?: string): Promise<string> {
  refuseBadText(text);
  const { view } = await run.read();
  refuseOneAgentLoop(view);
  if ((await steerRun(run, text)) === 'sent') return `The next actor and critic of "${view.run}" will get it.`;
  if (idleTask) return `The task ${idleTask} goes back to its actor, which will get it.`;
  return `"${view.run}" has stopped, so the message waits for its next launch. ${howToGoOn(view)}`;
}

function refuseBadText(text: string): void {
  if (text === '') throw new UsageError('Say what the run should do, as in: ouroboros steer "leave the parser alone".');
  if (text.length > MAX_STEERING) {
    throw new UsageError(
      `Steering is at most ${MAX_STEERING} characters, and this is ${text.length}. Put it in the charter: ouroboros charter edit`,
    );
  }
}
