import { isInconclusive } from '../../loop/pending.ts';
import { formatSpan, oneLine, plural } from '../../text.ts';
import type { CheckEntry } from '../events.ts';
import { heldIterations } from '../select.ts';
import type { RunView } from '../view.ts';
import type { Need } from './needs.ts';

/** A check's timeouts in a row that no change is to blame for. */
interface Timeouts {
  count: number;
  /** The iteration of the latest. */
  n: number;
  entry: CheckEntry;
}

/** After two timeouts a check is run 3 iterations later, then 9, then 27. */
const BACKOFF_FACTOR = 3;
const MAX_TIMEOUTS_FOR_DONE = 2;
const MAX_NAMED = 5;

/** Whether iteration `n` should run the check. `forDone`: it alone may stand between the run and its end. */
export function isRunDue(view: RunView, id: string, n: number, forDone: boolean): boolean {
  const timeouts = timeoutsOf(view, id, n);
  if (!timeouts || timeouts.count < 2 || (forDone && timeouts.count <= MAX_TIMEOUTS_FOR_DONE)) return true;
  return n >= timeouts.n + BACKOFF_FACTOR ** (timeouts.count - 1);
}

/** The checks that never end, and those that hold all work because they fail with and without it. */
export function checkNeeds(view: RunView): Need[] {
  const latest = view.iterations.findLast(
    ({ n, checks, outcome }) => n >= view.baseline.latest.n && checks.length > 0 && outcome && outcome !== 'reverted',
  );
  const failing = (latest ?? view.baseline).checks.filter(({ status }) => status !== 'passed');
  const hanging = failing.flatMap(({ id, status }) => {
    const timeouts = status === 'timeout' ? timeoutsOf(view, id, Infinity) : null;
    const atBaseline = view.baseline.checks.some((check) => check.id === id && check.status === 'timeout');
    return timeouts && (atBaseline || timeouts.count > 1) ? [timeouts.entry] : [];
  });
  const needs: Need[] = [];
  if (hanging[0]) {
    const text = `${checkNames(view, hanging)} did not end within ${formatSpan(hanging[0].ms)}, and will be run less and less often. If the command waits for input or watches files, make it run once and exit. If it is only slow, raise its timeout.`;
    needs.push({ kind: 'check_hangs', text, command: null });
  }
  const held = heldIterations(view).filter(isInconclusive).length;
  const stuck = failing.filter(({ control }) => control === 'failed');
  if (held > 1 && stuck.length > 0) {
    const text = `${checkNames(view, stuck)} passed earlier, and now fails with and without the work of ${plural(held, 'iteration')}, which is held until it passes. See whether a service is down, or files that git ignores are broken. It printed: ${oneLine(stuck[0]?.output.slice(-200) ?? '', 200) || 'nothing'}`;
    needs.push({ kind: 'check_fails', text, command: null });
  }
  return needs;
}

/** Each check that has both passed and failed on one tree, with the iterations in which it did. */
export function flakyChecks(view: RunView): { name: string; iterations: number[] }[] {
  const flakes = new Map(view.baseline.flaky.map((name): [string, number[]] => [name, []]));
  for (const { n, checks } of view.iterations)
    for (const { name } of checks.filter(({ flaky }) => flaky)) flakes.set(name, [...(flakes.get(name) ?? []), n]);
  return [...flakes].map(([name, iterations]) => ({ name: checkName(view, name), iterations }));
}

/** A criterion's check is named after its id, which means little to a person. */
function checkName({ criteria }: RunView, name: string): string {
  return oneLine(criteria.find(({ id }) => id === name)?.text ?? name, 100);
}

export function checkNames(view: RunView, checks: CheckEntry[]): string {
  const names = checks.slice(0, MAX_NAMED).map(({ name }) => `"${checkName(view, name)}"`);
  const more = checks.length > names.length ? ` and ${checks.length - names.length} more` : '';
  return `The check${checks.length > 1 ? 's' : ''} ${names.join(', ')}${more}`;
}

/** Counted from the latest baseline up to iteration `before`. */
function timeoutsOf({ baseline, iterations }: RunView, id: string, before: number): Timeouts | null {
  const rounds = iterations.filter(({ n }) => n >= baseline.latest.n && n < before);
  let timeouts: Timeouts | null = null;
  for (const { n, checks, outcome } of [{ ...baseline, n: baseline.latest.n, outcome: null }, ...rounds]) {
    const entry = checks.find((check) => check.id === id);
    if (!entry || entry.skipped) continue;
    const hangs = entry.status === 'timeout' && entry.control !== 'passed';
    // What a reverted change did says nothing of the tree, unless the check was already timing out.
    if (outcome === 'reverted' && !(hangs && timeouts)) continue;
    const count: number = (timeouts?.count ?? 0) + 1;
    timeouts = hangs ? { count, n, entry } : null;
  }
  return timeouts;
}
