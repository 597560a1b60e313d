import { commandLine } from '../../shell.ts';
import type { IterationView, RunView } from '../view.ts';
import type { Need } from './needs.ts';

export const MERGE_TRIES = 3;

/** This launch's rejected resolutions since the base was last merged, oldest first. */
export function rejectedMerges({ iterations, launch, baseMergedAt }: RunView): IterationView[] {
  return iterations.filter(
    (each) =>
      each.merge && each.launch === launch && each.startedAt >= baseMergedAt && each.ruled?.verdict === 'reject',
  );
}

/** The iteration whose hand-off iteration `n` works from. A merge that was taken back leaves the earlier one standing. */
export function handedOffBy({ iterations }: RunView, n: number): IterationView | undefined {
  return iterations.findLast((each) => each.n < n && !(each.merge && each.outcome !== 'kept'));
}

export function baseNeeds({ baseBlocked, checkout, pushed }: RunView): Need[] {
  if (!baseBlocked) return [];
  const text = `The run goes on without merging ${baseBlocked.name}. ${baseBlocked.reason}`;
  if (pushed) return [{ kind: 'base_blocked', text, command: null }];
  const command = commandLine('git', '-C', checkout, 'merge', baseBlocked.name);
  return [{ kind: 'base_blocked', text: `${text} To merge it yourself, while the run is paused or stopped:`, command }];
}
