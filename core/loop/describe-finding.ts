import type { CheckEntry } from '../journal/events.ts';
import type { RunView } from '../journal/view.ts';
import { oneLine } from '../text.ts';
import type { Finding } from './finding.ts';

/** A finding as text, for agents and the user. Names come from the journal, never from the finding. */
export function describeFinding(finding: Finding, view: RunView): string {
  switch (finding.kind) {
    case 'check_broken': {
      const isIt = ({ id }: CheckEntry): boolean => id === finding.check;
      const check = view.iterations.findLast(({ checks }) => checks.some(isIt))?.checks.find(isIt);
      return `The check "${check?.name ?? 'unnamed'}" passed before this change and failed twice after it, which rejects the change.`;
    }
    case 'metric_worse':
      return `The metric is ${finding.value}, worse than the best so far, ${finding.best}, by more than the margin of ${percent(finding.margin)}, which rejects the change.`;
    case 'metric_flat':
      return `The metric is ${finding.value}, no better than the best so far, ${finding.best}, given the margin of ${percent(finding.margin)}. A gain is required, which rejects the change.`;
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
    case 'criteria_open': {
      const open = view.criteria.filter(({ id }) => finding.criteria.includes(id)).slice(0, 20);
      const named = open.map(
        ({ id, text, checked }) => `${id} ("${oneLine(text, 100)}"${checked ? ', whose check does not pass' : ''})`,
      );
      return `"Done" is refused, because these criteria are not met: ${named.join('; ')}.`;
    }
  }
}

function recentIterations({ iterations }: RunView): string {
  const latest = iterations.slice(-5).filter(({ outcome }) => outcome !== null);
  return `The latest: ${latest.map(({ n, outcome, did }) => `#${n} ${outcome}, ${oneLine(did, 80)}`).join('; ')}.`;
}

function percent(fraction: number): string {
  return `${Number((fraction * 100).toPrecision(3))}%`;
}
