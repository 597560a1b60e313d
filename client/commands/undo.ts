import { UsageError } from '../../core/errors.ts';
import { isThreeRoles, iterationWord } from '../../core/journal/facts/progress.ts';
import { commandLine } from '../../core/shell.ts';
import { oneLine } from '../../core/text.ts';
import { findRun } from '../runs/find.ts';
import { undoIteration } from '../runs/undo.ts';
import { say } from '../terminal/output.ts';

export async function undo(number: string, words: string[], options: { run?: string }): Promise<void> {
  const n = Number(/^#?([1-9]\d{0,8})$/.exec(number)?.[1]);
  if (!n)
    throw new UsageError(
      `Expected the number of an iteration, found "${oneLine(number, 40)}". "ouroboros report" lists them. For example: ouroboros undo 7 "it hides stale prices"`,
    );
  const run = await findRun(options.run);
  const before = (await run.read()).view;
  const undone = await undoIteration(run, n, words.join(' ').trim());
  const { view } = await run.read();
  const word = iterationWord(view);
  if (!undone) {
    say(`"${view.run}" will undo ${word} ${n} once the ${word} in flight has ended. "ouroboros status" shows it.`);
    return;
  }

  const { iterations, restore } = undone;
  const named =
    iterations.length > 1 ? `${word}s ${iterations.join(', ')}, which are one change,` : `${word} ${iterations[0]}`;
  say(`Undid ${named} on ${view.branch}. The next ${isThreeRoles(view) ? 'actor' : 'round'} will be told.`);
  for (const { id, text, met } of view.criteria)
    if (!met && before.criteria.some((each) => each.id === id && each.met)) say(`Open again: ${oneLine(text, 140)}`);
  say(`To restore it: ${restore}`);
  if (view.pullRequest?.state === 'open' && (view.stopped || !view.keepsPullRequest))
    say(`The pull request may still have it. To update that: ${commandLine('ouroboros', 'land', view.run, '--pr')}`);
}
