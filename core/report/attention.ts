import { decisionsOf } from '../journal/facts/decisions.ts';
import { heldOnPresentBranch, onPresentBranch } from '../journal/facts/deleted-branch.ts';
import { needsOf } from '../journal/facts/needs.ts';
import { isThreeRoles, mainReason, verdictOf, whyHeld } from '../journal/facts/progress.ts';
import { lastTurn } from '../journal/select.ts';
import type { IterationView, RunView } from '../journal/view.ts';
import { staysInTree } from '../loop/iteration-outcome.ts';
import { isInconclusive, pendingOf } from '../loop/pending.ts';
import { commandLine } from '../shell.ts';
import { plural } from '../text.ts';
import { type Blocks, code, item, latest, leftOut, section, text } from './markdown.ts';
import { lineCounts, numbered, type Sources, shortHash, titled } from './sources.ts';

export function needsSection({ view, status, now }: Sources): Blocks {
  const held = heldOnPresentBranch(view).length;
  const items = needsOf(view, status, now).map(({ text: words, command }) =>
    item(`${text(words, 700)}${command ? ` ${code(command)}` : ''}`),
  );
  if (held > 0) {
    items.push(
      item(
        `The branch holds work ${pendingOf(view) ? `that is not finished (${whyHeld(view)})` : 'that no critic has passed'}, from ${plural(held, 'iteration')}. Read it before you merge.`,
      ),
    );
  }
  return section('Needs you', [items.join('\n')]);
}

export function decisionsSection({ view, max }: Sources): Blocks {
  const items = decisionsOf(view).map(({ n, question, answer }) =>
    item(
      `**${numbered(view, n)}:** ${question ? text(question, 1000) : 'The actor asked a question.'}`,
      `**Answer:** ${text(answer, max === Number.POSITIVE_INFINITY ? answer.length : 600)}`,
    ),
  );
  if (items.length === 0) return [];
  const advice = view.stopped && view.pushed ? '' : ' `ouroboros steer` overrules one.';
  return section('Decisions made for you', [
    `The critic answered ${plural(items.length, 'question')} in your place.${advice}`,
    ...latest(items, max),
  ]);
}

/** Past this many changed lines, a review is likely to have missed something. */
const LARGE_CHANGE = 400;

/** Work on the branch that was never reviewed or needs the closest review, most serious first. */
export function reviewFirstSection({ view, max }: Sources): Blocks {
  const inTree = onPresentBranch(view).filter(({ outcome, work }) => work && staysInTree(outcome));
  const unreviewed = inTree.length > 0 && (!isThreeRoles(view) || inTree.every(({ critic }) => critic?.by === 'rules'));
  const items = concernItems(view, inTree, unreviewed);
  return section('Look hardest at', [
    unreviewed && 'No agent reviewed any of these commits: this run has no critic that reads them.',
    items.slice(0, max).join('\n'),
    leftOut(items.length - max, 'more'),
  ]);
}

/** A list item for each of these iterations that gives cause for doubt, most serious first. */
export function concernItems(view: RunView, inTree: IterationView[], unreviewed: boolean): string[] {
  return inTree
    .map((iteration) => ({ iteration, doubts: concernsOf(view, iteration, unreviewed) }))
    .filter(({ doubts: concerns }) => concerns.some(Boolean))
    .sort((a, b) => a.doubts.findIndex(Boolean) - b.doubts.findIndex(Boolean) || size(b.iteration) - size(a.iteration))
    .map(({ iteration, iteration: { work }, doubts: concerns }) =>
      item(
        titled(view, iteration),
        concerns.filter(Boolean).join(' '),
        work && code(commandLine('git', 'diff', shortHash(work.from), shortHash(work.commit))),
      ),
    );
}

/** Each kind of concern has a fixed index, in order of severity. */
function concernsOf(view: RunView, iteration: IterationView, unreviewed: boolean): Blocks {
  const { n, outcome, critic, checks, work } = iteration;
  const verdict = verdictOf(iteration);
  const noted = (kind: string): string[] =>
    view.notices.filter((notice) => notice.n === n && notice.kind === kind).map((notice) => notice.text);
  const timedOut = checks.filter(({ status }) => status === 'timeout').map(({ name }) => name);
  const ending = lastTurn(iteration, 'actor')?.end?.ending ?? 'ok';
  const why = text(mainReason(iteration));
  return [
    outcome === 'held' && verdict === 'reject' && `**Rejected, and still on the branch.** ${why}`,
    outcome === 'held' && verdict === 'revise' && `**Has a defect, and was not fixed.** ${why}`,
    outcome === 'held' && isInconclusive(iteration) && '**Not proved:** a check failed both with it and without it.',
    outcome === 'held' &&
      verdict !== 'reject' &&
      verdict !== 'revise' &&
      !isInconclusive(iteration) &&
      '**Never reviewed.**',
    !unreviewed &&
      outcome === 'kept' &&
      critic?.by === 'rules' &&
      '**Never reviewed:** only the built-in rules passed it.',
    text(noted('weakened_tests').join(' '), 400),
    noted('restored').length > 0 && 'Guarded files were changed, and put back.',
    timedOut.length > 0 && `Checks timed out, and so proved nothing: ${text(timedOut.join(', '))}.`,
    ending !== 'ok' && "The actor's turn did not finish, so the work may be partial.",
    (verdict === 'stuck' || verdict === 'looping') && `The critic's verdict was "${verdict}".`,
    work && size(iteration) > LARGE_CHANGE && `A large change (${lineCounts(work)}).`,
  ];
}

function size({ work }: IterationView): number {
  return work ? work.insertions + work.deletions : 0;
}
