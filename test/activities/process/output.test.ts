import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, vi } from 'vitest';
import { outputTail } from '../../../activities/process/turn-folder.ts';
import { until } from '../../support/scratch.ts';
import { ended, test, waitFor } from './fixture.ts';

/** Runs each step once the one before it has reached the log. */
async function inSteps(site, steps) {
  const folder = await site.start(steps.map((step, index) => `${waitFor(`go${index}`)}; ${step}`).join('; '));
  for (const index of steps.keys()) {
    const before = outputTail(folder, 1000);
    writeFileSync(join(site.cwd, `go${index}`), 'go');
    await until(() => outputTail(folder, 1000) !== before);
  }
  return { folder, ...(await ended(folder)).result };
}

describe.concurrent("a turn's output", () => {
  test('holds both streams in order, also when they are opened by name', async ({ site }) => {
    const { folder } = await inSteps(site, ['echo one', 'echo two > /dev/stderr', 'echo three > /dev/stdout']);
    expect(outputTail(folder, 100)).toBe('one\ntwo\nthree\n');
    expect(outputTail(folder, 6)).toBe('three\n');
  });

  test('keeps a character that arrives in two parts, and a last line with no newline', async ({ site }) => {
    const { folder, outcome } = await inSteps(site, [String.raw`printf 'a\342\202'`, String.raw`printf '\254b'`]);
    expect(outcome.text).toBe('a€b');
    expect(outputTail(folder, 100)).toBe('a€b');
  });

  test('may be junk and an endless line, far larger than the heap and the log', async ({ site }) => {
    vi.stubEnv('NODE_OPTIONS', '--max-old-space-size=100');
    const running = site.run('head -c 2000000 /dev/urandom; head -c 300000000 /dev/zero; echo; echo the end');
    vi.unstubAllEnvs();
    const { folder, outcome } = await running;

    expect(outcome.kind).toBe('ok');
    expect(outcome.text.slice(-7)).toBe('the end');
    expect(outputTail(folder, 8)).toBe('the end\n');
    const bytes = readdirSync(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);
    expect(bytes).toBeLessThan(25_000_000);
  });

  test('has a tail that spans both files of the log and cuts no character', ({ site }) => {
    const folder = site.newFolder();
    expect(outputTail(folder, 10)).toBe('');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'output.older.log'), `${'€'.repeat(50)}🐍€`);
    writeFileSync(join(folder, 'output.log'), '€€');
    expect([0, 3, 4, 5, 7].map((max) => outputTail(folder, max))).toEqual(['', '€€€', '€€€', '🐍€€€', '€€🐍€€€']);
  });
});
