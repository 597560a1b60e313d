import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findCharter, findSources } from '../../../activities/launch/sources.ts';
import { readGoal } from '../../../activities/launch/typed-goal.ts';
import { digest } from '../../../activities/store/digest.ts';
import { charterForGoal } from '../../../core/charter/goal.ts';
import { makeRepository, scratchFolder } from '../../support/scratch.ts';

const CHARTER = '.ouroboros/goal.md';

async function launching(typed, { files = {}, folder = '', earlier = [] } = {}) {
  const here = makeRepository(scratchFolder(), { 'api/index.js': '', ...files });
  const sources = await findSources(here, { goal: readGoal(typed, join(here, folder), { here, earlier }) }, earlier);
  const { criteria, text } = await findCharter(here, sources);
  return { ...sources, text, criteria: criteria.map((criterion) => criterion.text) };
}

test('@FILE is a file from the folder where it is typed, and text with spaces that names none stays text', async () => {
  const files = { 'api/my plan.md': '- [ ] One\n- [ ] Two\n' };
  expect(await launching('@my plan.md', { files, folder: 'api' })).toMatchObject({
    run: 'api-my-plan-md',
    criteria: ['One', 'Two'],
    config: { protect: ['api/my plan.md'] },
  });
  expect(await launching('@types/node upgrade')).toMatchObject({ criteria: ['@types/node upgrade'] });
  await expect(launching('@PLAN.md')).rejects.toThrow('@PLAN.md: there is no such file');
  await expect(launching('@api')).rejects.toThrow('found a folder');
});

test('the same words in another folder are another run', async () => {
  const earlier = [{ run: 'tidy', goal: 'Tidy', goalSource: { file: null, folder: '' }, charterPath: CHARTER }];
  expect(await launching('Tidy', { earlier })).toMatchObject({ run: 'tidy' });
  expect(await launching('Tidy', { earlier, folder: 'api' })).toMatchObject({
    run: expect.stringMatching(/^tidy-[0-9a-f]{6}$/),
    text: expect.stringContaining('`api`'),
  });
});

test.each([
  ['Tidy', 'tidy'],
  ['Do:\n- [ ] One\n- [ ] Two', 'do-one-two'],
  ['@deprecated', 'deprecated'],
  ['整理', `goal-${digest('整理', 6)}`],
])('the goal %j of release 0.1.0 keeps its run and its charter, in any folder', async (goal, run) => {
  const text = `${charterForGoal({ text: goal })}\nAn edit of the user's.\n`;
  const earlier = [{ run, goal, charterPath: CHARTER }];
  for (const folder of ['', 'api']) {
    const again = await launching(goal, { earlier, folder, files: { [CHARTER]: text } });
    expect(again).toMatchObject({ run, charterPath: CHARTER, text, goal: { source: undefined } });
    expect(again.criteria).toHaveLength(1);
  }
});

test('a run of 0.1.0 that took "@PLAN.md" for text keeps its name, and gets the plan', async () => {
  const files = { 'PLAN.md': '- [ ] One\n', [CHARTER]: charterForGoal({ text: '@PLAN.md' }) };
  const earlier = [{ run: 'plan-md', goal: '@PLAN.md', charterPath: CHARTER }];
  expect(await launching('@PLAN.md', { files, earlier })).toMatchObject({ run: 'plan-md', criteria: ['One'] });
});
