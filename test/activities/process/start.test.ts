import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { startTurn, watchTurn } from '../../../activities/process/start-turn.ts';
import { readTurn } from '../../../activities/process/turn-folder.ts';
import { ended, test, waitFor } from './fixture.ts';

describe.concurrent('starting and watching a turn', () => {
  test('the agent gets the prompt and the environment, and only the prompt is kept', async ({ site }) => {
    const options = { prompt: 'Héllo', env: { KEY: 'made-up-secret' } };
    const { folder, ...result } = await site.run(
      'cat /dev/stdin; echo " $(printf %s "$KEY" | wc -c | xargs)"',
      options,
    );

    expect(result).toMatchObject({ outcome: { kind: 'ok', text: 'Héllo 14' }, exitCode: 0, cutShort: false });
    expect(result.endedAt).toBeGreaterThanOrEqual(result.startedAt);
    expect(readFileSync(join(folder, 'prompt.md'), 'utf8')).toBe('Héllo');
    for (const file of readdirSync(folder)) expect(readFileSync(join(folder, file), 'utf8')).not.toContain('made-up');
  });

  test('an agent need not read a large prompt', async ({ site }) => {
    const { outcome } = await site.run('echo done', { prompt: 'x'.repeat(3_000_000) });
    expect(outcome).toMatchObject({ kind: 'ok', text: 'done' });
  });

  test('racing and repeated starts run the agent once', async ({ site }) => {
    const [folder, spec] = [site.newFolder(), site.spec('echo ran >> runs')];
    expect(readTurn(folder)).toEqual({ kind: 'absent' });
    await Promise.all(Array.from({ length: 6 }, () => startTurn(folder, spec)));
    const state = await ended(folder);
    await startTurn(folder, spec);

    expect(site.read('runs')).toBe('ran\n');
    expect(readTurn(folder)).toEqual(state);
  });

  test('a watcher that gives up leaves the agent to the next one', async ({ site }) => {
    const folder = await site.start(`${waitFor('go')}; echo finished`);
    const attempt = new AbortController();
    const watching = watchTurn(folder, attempt.signal);
    attempt.abort(new Error('heartbeat timed out'));
    await expect(watching).rejects.toThrow('heartbeat timed out');
    expect(readTurn(folder).kind).toBe('running');

    writeFileSync(join(site.cwd, 'go'), 'go');
    expect((await ended(folder)).result.outcome.text).toBe('finished');
  });

  test('a program that cannot be started is missing, and a deleted checkout is not', async ({ site }) => {
    const noProgram = await site.run('', { entry: { command: ['./no-such-agent'] } });
    expect(noProgram.outcome).toMatchObject({ kind: 'error', cause: 'missing' });
    expect(noProgram.outcome.detail).toContain('no-such-agent');
    const noCheckout = await site.run('true', { cwd: join(site.cwd, 'gone') });
    expect(noCheckout.outcome).toMatchObject({ kind: 'error', cause: 'other' });
    expect(noCheckout.outcome.detail).toContain('gone no longer exists');
  });

  test('a fault before the agent starts still gives a result', async ({ site }) => {
    const { outcome } = await site.run('true', { entry: { harness: 'unheard-of' } });
    expect(outcome.detail).toMatch(/supervisor failed.*unheard-of/);
  });

  test('a folder that cannot be claimed is refused with the cause', async ({ site }) => {
    await expect(startTurn(join(site.cwd, 'x'.repeat(300)), site.spec('true'))).rejects.toThrow('ENAMETOOLONG');
  });

  test('a turn whose files a power cut spoilt is lost', async ({ site }) => {
    const folder = site.newFolder();
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'claim.json'), '');
    writeFileSync(join(folder, 'pulse.json'), '\0\0\0');
    await startTurn(folder, site.spec('true'));
    expect(await ended(folder)).toMatchObject({ kind: 'lost', progress: null });
  });

  test('watching a folder with no turn fails instead of waiting for ever', async ({ site }) => {
    await expect(ended(site.newFolder())).rejects.toThrow('never started');
  });
});
