import type { CheckEntry } from '../journal/events.ts';
import type { CriterionView, RunView } from '../journal/view.ts';
import { oneLine, plural } from '../text.ts';
import type { Finding } from './finding.ts';

/** A finding as text, for agents and the user. Names come from the journal, never from the finding. */
export function describeFinding(finding: Finding, view: RunView): string {
  switch (finding.kind) {
    case 'check_broken': {
      const { name, status } = latestResult(view, finding.check);
      return `The check "${name}" passes without this change and ${status === 'timeout' ? 'timed out' : 'failed twice'} with it, so the change cannot be kept as it is.`;
    }
    case 'inconclusive':
      return `The check "${latestResult(view, finding.check).name}" passed earlier, and now fails both with this change and without it, so that is no evidence against the change. A service may be down, or files that git ignores may be broken. Until it passes, work is held, closes no criterion and is checked again.`;
    case 'metric_worse':
      return `The metric is ${finding.value}, worse than the best so far, ${finding.best}, by more than ${tolerance(finding.margin)}, so the change cannot be kept as it is.`;
    case 'metric_flat':
      return `The metric is ${finding.value}, no better than the best so far, ${finding.best}, given ${tolerance(finding.margin)}. A gain is required, so the change cannot be kept as it is.`;
    case 'revising':
      return `The work stays on the branch, held for a fix, which is the next unit. Unless it is fixed within ${plural(finding.count, 'turn')}, all of it is reverted.`;
    case 'fix_due':
      return `This turn was to fix the work that is held. If it is fixed, both are kept as one change. If not, ${finding.count > 0 ? `say "revise" for ${plural(finding.count, 'more turn')}` : 'no turn is left, and all of it is rejected'}.`;
    case 'unfixed':
      return 'The work that was held for a fix is still unfixed, so all of it is rejected.';
    case 'markers_left':
      return 'The merge was left unresolved, or with conflict markers, so it cannot be kept.';
    case 'merge_unreviewed':
      return 'No critic could review the resolution, so the merge was taken back.';
    case 'held_open':
      return `The critic holds these criteria open although their checks pass, until a critic finds them met: ${namedCriteria(view, finding.criteria, () => '')}.`;
    case 'old_tree':
      return `This is a loop: the change returns the product to exactly what it was ${finding.iteration > 0 ? `after iteration ${finding.iteration}` : 'at the start'}.`;
    case 'rejected_patch':
      return `This is a loop: the change repeats the patch that was rejected in iteration ${finding.iteration}.`;
    case 'no_product':
      return `This run is in a loop (no_product): the last ${finding.count} iterations kept no change outside the bookkeeping files. ${recentIterations(view)}`;
    case 'no_frontier':
      return `This run is in a loop (no_frontier): in the last ${finding.count} iterations no criterion or open claim changed state, and no metric improved. ${recentIterations(view)}`;
    case 'last_try':
      return `The last ${finding.count} iterations were rejected. If this one is too, its unit is shelved as blocked, and your reply must name a different unit.`;
    case 'shelved':
      return `After ${finding.count} rejects in a row this unit is shelved as blocked. Work on a different one.`;
    case 'unmended':
      return 'Work that a check or the metric rejected is still in the tree. It stays held, and nothing is done, until a change mends it.';
    case 'criteria_open':
      return `"Done" is refused, because these criteria are not met: ${namedCriteria(view, finding.criteria, whyOpen(view))}.`;
  }
}

const CRITERIA_NAMED = 20;

function latestResult({ iterations }: RunView, check: string): Pick<CheckEntry, 'name' | 'status'> {
  const isIt = ({ id }: CheckEntry): boolean => id === check;
  return (
    iterations.findLast(({ checks }) => checks.some(isIt))?.checks.find(isIt) ?? { name: 'unnamed', status: 'failed' }
  );
}

function namedCriteria(view: RunView, ids: string[], remark: (criterion: CriterionView) => string): string {
  const all = view.criteria.filter(({ id }) => ids.includes(id));
  const named = all.slice(0, CRITERIA_NAMED).map((each) => `${each.id} ("${oneLine(each.text, 100)}"${remark(each)})`);
  return [...named, ...(all.length > named.length ? [`and ${all.length - named.length} more`] : [])].join('; ');
}

function whyOpen({ iterations }: RunView): (criterion: CriterionView) => string {
  const last = iterations.at(-1);
  return ({ id, checked, heldOpen }) => {
    if (!checked) return '';
    const passes = last?.checks.find((check) => check.id === id)?.status === 'passed';
    return heldOpen || passes ? ', which a critic holds open' : ', whose check does not pass';
  };
}

function recentIterations({ iterations }: RunView): string {
  const latest = iterations.slice(-5).filter(({ outcome }) => outcome !== null);
  return `The latest: ${latest.map(({ n, outcome, did }) => `#${n} ${outcome}, ${oneLine(did, 80)}`).join('; ')}.`;
}

function tolerance(margin: number | null): string {
  return margin === null ? 'the noise' : `the margin of ${Number((margin * 100).toPrecision(3))}%`;
}
