import { join } from 'node:path';
import { expect, test } from 'vitest';
import { night } from '../support/night.ts';
import { writeFiles } from '../support/scratch.ts';

const files = { 'hog.js': 'const held = Buffer.alloc(300 * 2 ** 20, 1); setInterval(() => held, 1000);\n' };
const FIGURE = /ended for holding \d+M of memory, more than the 200M of memory_max/;

test('what outgrows memory_max is ended and told, blocks no agent, and needs the user the third time', async () => {
  const config = (memory_max) => (agent) => ({
    memory_max,
    scribe: 'rules',
    roles: { actor: { fallback: [agent('second')] } },
    checks: [{ name: 'tests', run: 'test ! -e leak || node hog.js' }],
  });
  const run = night({
    files,
    script: {
      actor: async ({ n, write, sh, gate }) => {
        if (n === 1) write('half.txt', 'half\n');
        if (n === 1 || n === 3) sh('node hog.js');
        if (n === 2) write('leak', '');
        if (n === 4) await gate('fourth');
      },
    },
    config: config('200M'),
  });
  expect(await run.ouroboros('run', '--max-iterations', '5')).toMatch(/memory +at most 200M/);
  await run.reached('fourth');

  expect(run.prompt('actor', 1)).not.toMatch(FIGURE);
  for (const n of [2, 3, 4]) expect(run.prompt('actor', n)).toMatch(FIGURE);
  expect(run.prompt('critic', 1)).toMatch(FIGURE);
  expect(run.view().iterations[1].checks).toMatchObject([
    { status: 'failed', control: 'passed', output: expect.stringMatching(FIGURE) },
  ]);
  expect(await run.status()).toMatchObject({
    blocked: [],
    needs: [{ kind: 'memory', text: expect.stringMatching(FIGURE) }],
  });
  expect(await run.ouroboros('logs')).toMatch(FIGURE);
  expect((await run.ouroboros('report')).replaceAll('\\', '')).toMatch(FIGURE);

  writeFiles(run.folder, { 'new.yml': run.configText(config('2 GB')) });
  expect(await run.ouroboros('config', 'apply', join(run.folder, 'new.yml'))).toContain('Changed memory_max');
  run.open('fourth');

  const report = await run.stopped();
  expect(report.iterations.map(({ outcome }) => outcome)).toEqual(['kept', 'reverted', 'failed', 'kept', 'kept']);
  expect(report.needs).toEqual([]);
  expect(run.prompt('actor', 5)).toContain('more than 2G of memory');
  expect(run.prompt('actor', 5)).not.toMatch(FIGURE);
  expect(run.calls().filter(({ name }) => name === 'second')).toEqual([]);
});

test("a one-agent loop's next round is told", async () => {
  const run = night({
    files,
    script: { actor: ({ n, sh }) => void (n === 1 && sh('node hog.js')) },
    config: { memory_max: '200M' },
  });

  await run.attempt(['exec', '-f', 'ralph_loop', '-a', 'command', '--max-iterations', '2', 'Work.']);

  expect(run.calls().map(({ prompt }) => FIGURE.test(prompt))).toEqual([false, true]);
});
