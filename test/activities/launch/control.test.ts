import { expect, test } from 'vitest';
import { deliver } from '../../../activities/launch/control.ts';
import { viewOf } from '../../../activities/store/journal.ts';
import { ownerKey, signed } from '../../../activities/store/owner-key.ts';
import { madeUpRun } from '../../support/watching.ts';

test('an undo is taken only for the iteration that the owner signed for, and only once', async () => {
  const launch = { ...madeUpRun({ ending: 'acting' }).launch, ownerKey: ownerKey() };
  const undo = signed({ run: launch.runId, launch: launch.id }, { id: 'undo', kind: 'undo', n: 1, text: '' });

  const refused = await deliver(launch, [
    { ...undo, n: 2 },
    { ...undo, signature: undefined },
  ]);
  await deliver(launch, [undo, undo]);

  expect(refused.accepted).toEqual([]);
  expect(viewOf(launch).undos).toMatchObject([{ id: 'undo', n: 1, after: null }]);
});
