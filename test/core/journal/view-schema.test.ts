import { expect, test } from 'vitest';
import { readView } from '../../../activities/store/journal.ts';
import { snapshotOf } from '../../../core/journal/snapshot.ts';
import { runViewSchema } from '../../../core/journal/view.ts';
import { blockOn, madeUpRun } from '../../support/watching.ts';

function published(ending) {
  const { launch, append } = madeUpRun({ ending, iterations: 14 });
  if (ending === 'waiting') append(blockOn('limit', { until: Date.now() + 1000 }));
  return JSON.parse(JSON.stringify(snapshotOf(readView(launch.runId))));
}

test.each(['acting', 'waiting', 'stopped'])('the snapshot of a run that is %s is read back whole', (ending) => {
  const snapshot = published(ending);
  expect(runViewSchema.parse(snapshot)).toEqual(snapshot);
});

test('a time that no date can hold is brought within the calendar', () => {
  const { lastEventAt } = runViewSchema.parse({ ...published('stopped'), lastEventAt: 1e99 });
  expect(new Date(lastEventAt).toISOString()).toMatch(/^9999-/);
});
