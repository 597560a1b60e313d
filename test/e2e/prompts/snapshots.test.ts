// After a change to a prompt, run this file with `-u` and read the difference in snapshots/.
import { expect, test } from 'vitest';
import { readGraph } from '../../../activities/memory/graph.ts';
import { playStory } from './story.ts';

const bytesOf = (run, n) => run.calls(undefined, n).reduce((sum, { prompt }) => sum + Buffer.byteLength(prompt), 0);

function matchSnapshot(run, role, n, folder) {
  const prompt = run.prompt(role, n).replace(/(?<=-rejected-)[\da-f]{8}/g, '00000000');
  return expect(prompt).toMatchFileSnapshot(`snapshots/${folder}/${n}-${role}.txt`);
}

/** All that is the same from one run to the next. */
function memoryOf(run) {
  const { claims, records, folds } = readGraph(run.root);
  const timeless = (items) => items.map(({ at: _at, ...item }) => item);
  const { summary, iterations } = run.view();
  return {
    claims,
    records: timeless(records),
    folds: timeless(folds),
    summary,
    shown: iterations.map(({ record }) => record),
  };
}

test('the prompts of a sixth iteration are small, and the two-turn loop leaves the same memory', async () => {
  const [three, two] = await Promise.all([playStory('agent'), playStory('critic')]);

  expect(
    three
      .view()
      .iterations.map(({ outcome }) => outcome)
      .join(' '),
  ).toBe('kept kept reverted kept kept kept');
  for (const role of ['actor', 'critic', 'scribe']) await matchSnapshot(three, role, 6, 'three-turns');
  for (const role of ['actor', 'critic']) await matchSnapshot(two, role, 6, 'two-turns');
  // The first turn, the turn after a reject, and a fold.
  await matchSnapshot(three, 'actor', 1, 'three-turns');
  await matchSnapshot(three, 'actor', 4, 'three-turns');
  await matchSnapshot(three, 'scribe', 5, 'three-turns');
  await matchSnapshot(two, 'critic', 5, 'two-turns');
  expect(bytesOf(three, 6)).toBeLessThanOrEqual(22_000);
  expect(bytesOf(two, 6)).toBeLessThanOrEqual(16_000);

  for (const { prompt } of [...three.calls(undefined, 6), ...two.calls(undefined, 6)]) {
    for (const fact of ['The README lists every unit', 'passes config text to eval()', 'nothing can be installed'])
      expect(prompt.split(fact), fact).toHaveLength(2);
  }
  expect(three.prompt('actor', 3)).toContain('Decided for the owner: No. It is ambiguous, so refuse it.');
  expect((await three.report()).decisions).toMatchObject([{ n: 2, answer: 'No. It is ambiguous, so refuse it.' }]);
  expect(await three.ouroboros('logs')).toMatch(/#2 +answer +No\. It is ambiguous, so refuse it\.\n/);

  expect([three.calls().length, two.calls().length]).toEqual([18, 12]);
  expect(memoryOf(two)).toEqual(memoryOf(three));
  await two.ouroboros('mem', 'check');
});
