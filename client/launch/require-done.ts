import type { Charter } from '../../core/charter/charter.ts';
import { UsageError } from '../../core/errors.ts';
import { criteriaTally } from '../../core/journal/facts/progress.ts';
import type { RunView } from '../../core/journal/view.ts';
import { oneLine } from '../../core/text.ts';

const LISTED = 10;

/** Refuses a launch that `--require-done` could only fail. */
export function requireCriteria({ charter }: { charter: Charter | null }): void {
  if (charter?.criteria.length === 0)
    throw new UsageError('--require-done: the charter has no done criteria. Add one, or leave out the flag.');
}

/** What keeps the run from being done, or `null` when it is. */
export function whyNotDone(view: RunView): string | null {
  if (view.backlog) {
    const left = view.tasks.flatMap(({ id, state, reason }) =>
      state === 'done' ? [] : `${id}: ${state}. ${reason ?? ''}`,
    );
    return left.length === 0 ? null : listed('The backlog is not done:', left);
  }
  if (view.criteria.length === 0) return 'The run has no done criteria.';
  const open = view.criteria.filter(({ met }) => !met).map(({ text }) => text);
  return open.length === 0 ? null : listed(`The run is not done: ${criteriaTally(view)}. Still open:`, open);
}

function listed(heading: string, items: string[]): string {
  const more = items.length > LISTED ? [`and ${items.length - LISTED} more`] : [];
  return [heading, ...[...items.slice(0, LISTED), ...more].map((item) => `  ${oneLine(item, 200)}`)].join('\n');
}
