import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { memoryFromPs } from '../../../activities/process/memory-use.ts';
import { parseSize } from '../../../core/config/quantities.ts';
import { isAlive, test, tool } from './fixture.ts';

const M = 2 ** 20;
const hold = (megabytes) => `node -e "b = Buffer.alloc(${megabytes * M}, 1); setInterval(() => b, 1000)"`;
const canFork = process.platform === 'linux' && spawnSync('perl', ['-e', '1']).status === 0;

test('processes that each fit are ended when together they do not, detached ones too', async ({ site }) => {
  const tools = ['one', 'two', 'three'].map((name) => tool(name, { script: 'exec sh hold.sh' }));
  const script = `echo 'exec ${hold(100)}' > hold.sh; ${tools.join('; ')}; sleep 600`;

  const { outcome } = await site.run(script, { memoryMax: 280 * M, keepBackground: true });

  expect(outcome).toMatchObject({ kind: 'error', cause: 'memory' });
  const [, total, largest] = /holding (\d+)M .* the 280M of memory_max.* with (\d+)M/.exec(outcome.detail).map(Number);
  expect(total).toBeGreaterThanOrEqual(280);
  expect(largest).toBeLessThan(200);
  for (const name of ['one', 'two', 'three']) expect(isAlive(await site.pidOf(name))).toBe(false);
});

test.for([
  ['as if it were limited', 'echo "Usage limit reached. Try again in 5 hours." >&2; exit 1'],
  ['as if it had passed', 'exit 0'],
])('a command that then exits %s has still run out of memory', async ([, last], { site }) => {
  const { outcome } = await site.run(`trap '' TERM; ${hold(200)}; ${last}`, { memoryMax: 150 * M });

  expect(outcome).toMatchObject({ kind: 'error', cause: 'memory' });
});

test.skipIf(!canFork)(
  'pages that forked workers share count once, until the workers write to them',
  async ({ site }) => {
    const forking = (work) =>
      `perl -e '$b = "x"; $b x= ${60 * M}; for (1..8) { fork or do { ${work}; sleep 3; exit } } 1 while wait > 0'`;

    expect((await site.run(forking('1'), { memoryMax: 200 * M })).outcome.kind).toBe('ok');
    expect((await site.run(forking('$b =~ tr/x/y/; sleep 60'), { memoryMax: 200 * M })).outcome.cause).toBe('memory');
  },
);

test.skipIf(!existsSync('/bin/ps'))('ps gives the resident size of the processes that are asked for', () => {
  const [own, ...others] = memoryFromPs([process.pid]);

  expect(others).toEqual([]);
  expect(own.bytes / process.memoryUsage().rss).toBeCloseTo(1, 0);
});

test('a size is read however it is usually spelled, and refused when it may be a slip', () => {
  const eight = ['8G', '8g', '8GB', '8 gb', '8GiB', '8Gi', '8 gigs', '8 gigabytes', '8192M', '8,0G', '8589934592'];
  expect(eight.map(parseSize)).toEqual(eight.map(() => 8192 * M));
  expect(['1.5G', '512 MB', '65536k'].map(parseSize)).toEqual([1536 * M, 512 * M, 64 * M]);
  for (const text of ['8', '8192', '0', '8m', '-1G', '50%', 'G', '8 GG', '8G 512M', 'lots', '1e30G'])
    expect(() => parseSize(text), text).toThrow(/^expected a size.*such as 8G/);
  expect(() => parseSize('8,192M')).toThrow('two ways');
});
