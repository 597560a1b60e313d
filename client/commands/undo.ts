import { UsageError } from '../../core/errors.ts';
import { isThreeRoles, iterationWord } from '../../core/journal/facts/progress.ts';
import { resumeWithPullRequests } from '../../core/journal/facts/task-pull-requests.ts';
import { commandLine } from '../../core/shell.ts';
import { oneLine } from '../../core/text.ts';
import { type FoundRun, findRun } from '../runs/find.ts';
import { undoIteration } from '../runs/undo.ts';
import { say } from '../terminal/output.ts';

export async function undo(number: string, words: string[], options: { run?: string }): Promise<void> {
  const n = Number(/^#?([1-9]\d{0,8})$/.exec(number)?.[1]);
  if (!n)
    throw new UsageError(
      `Expected the number of an iteration, found "${oneLine(number, 40)}". "ouroboros report" lists them. For example: ouroboros undo 7 "it hides stale prices"`,
    );
  for (const line of await undoAndTell(await findRun(options.run), n, words.join(' ').trim())) say(line);
}

/** Returns the lines to tell the user, since the page calls it too. */
export async function undoAndTell(run: FoundRun, n: number, reason: string): Promise<string[]> {
  const before = (await run.read()).view;
  const undone = await undoIteration(run, n, reason);
  const { view } = await run.read();
  const word = iterationWord(view);
  if (!undone)
    return [`"${view.run}" will undo ${word} ${n} once the ${word} in flight has ended. "ouroboros status" shows it.`];

  const { iterations, restore } = undone;
  const named =
    iterations.length > 1 ? `${word}s ${iterations.join(', ')}, which are one change,` : `${word} ${iterations[0]}`;
  const lines = [`Undid ${named} on ${view.branch}. The next ${isThreeRoles(view) ? 'actor' : 'round'} will be told.`];
  for (const { id, text, met } of view.criteria)
    if (!met && before.criteria.some((each) => each.id === id && each.met))
      lines.push(`Open again: ${oneLine(text, 140)}`);
  lines.push(`To restore it: ${restore}`);
  if (view.backlog && view.stopped && view.keepsPullRequest)
    lines.push(`Its pull request may still have it. The next launch updates that: ${resumeWithPullRequests(view)}`);
  if (view.pullRequest?.state === 'open' && (view.stopped || !view.keepsPullRequest))
    lines.push(
      `The pull request may still have it. To update that: ${commandLine('ouroboros', 'land', view.run, '--pr')}`,
    );
  return lines;
}
