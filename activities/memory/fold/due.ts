import { viewOf } from '../../store/journal.ts';
import type { Launch } from '../../store/launch.ts';
import { unfoldedCount } from '../iteration.ts';

/** Whether the `graph` settings call for a fold with the record that is about to be written. */
export function isFoldDue(launch: Launch): boolean {
  const { pressure, reconcile_every } = launch.config.graph;
  const { iterations } = viewOf(launch);
  const worked = iterations.slice(iterations.findLastIndex(({ fold }) => fold) + 1).filter(({ work }) => work).length;
  return worked >= (reconcile_every ?? Infinity) || unfoldedCount(launch.dir) + 1 >= (pressure ?? Infinity);
}
