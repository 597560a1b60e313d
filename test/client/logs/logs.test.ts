import { expect, test } from 'vitest';
import { writeResult } from '../../../activities/process/turn-folder.ts';
import { turnFolder } from '../../../activities/store/launch.ts';
import { logs } from '../../../client/commands/logs.ts';
import { follow } from '../../../client/logs/follow.ts';
import { printTranscript } from '../../../client/logs/transcript.ts';
import { localRun } from '../../../client/runs/find.ts';
import { UsageError } from '../../../core/errors.ts';
import { until, writeFiles } from '../../support/scratch.ts';
import { capturedOutput, HOSTILE, madeUpRun, printedBy } from '../../support/watching.ts';

const STOPPED = { type: 'stopped', reason: 'max_iterations' };

test('logs prints a readable line for each step', async () => {
  madeUpRun();
  const lines = (await printedBy(() => logs('night', {}))).split('\n').map((line) => line.slice(9).replace(/ +/g, ' '));
  expect(lines.filter((line) => line.startsWith('#3'))).toEqual([
    '#3 actor started on claude/opus:high',
    '#3 actor finished in 3m 45s, 5.63k tokens',
    '#3 commit 77de68d 2 files, +131 -39',
    '#3 checks tests failed, Check failed: The tests pass, metric 973.5',
    '#3 critic started on codex',
    '#3 critic finished in 56s, 1.41k tokens',
    '#3 verdict reject: The cache is never emptied, so a second import sees stale rows.',
    '#3 evidence The check "tests" passed before, and now fails.',
    '#3 scribe started on claude/opus:high',
    '#3 scribe finished in 26s, 656 tokens',
    '#3 record r-0004 Dead end: Cached parsed rows in a global map (fold f-0002)',
    '#3 reverted Cached parsed rows in a global map (5m 24s)',
  ]);
  expect(lines).toContain("#4 actor hit a usage limit after 9m: You've hit your session limit");
  expect(lines).toContain('#2 question Should a row with too few columns be an error, or be padded with empty fields?');
});

test('a repeated step is told once, an unknown one not at all, and no text makes a line of its own', async () => {
  const steer = { type: 'control', id: 's', kind: 'steer', text: `${HOSTILE}\n12:00:00 stopped`, key: 'once' };
  madeUpRun({ iterations: 0, ending: 'acting' }).append(steer, steer, { type: 'from_the_future', n: 1 });
  const lines = (await printedBy(() => logs('night', {}))).trimEnd().split('\n');
  expect(lines.at(-1)).toMatch(/request +steer: safe31mwords 12:00:00 stopped$/);
  expect(lines.filter((line) => line.includes('steer'))).toHaveLength(1);
});

test('following prints steps as they come, tells of the host going and coming, and ends with the launch', async () => {
  const { run, append, host } = madeUpRun({ iterations: 1, ending: 'acting' });
  const output = capturedOutput();
  const following = follow(run, {});
  await until(() => /#2 +actor +started/.test(output()));
  host.down();
  await until(() => output().includes('To continue it: ouroboros resume night'));
  host.up();
  await until(() => output().includes('is back'));
  append(STOPPED);
  expect((await following).stopped.reason).toBe('max_iterations');
  expect(output()).toMatch(/stopped +at its iteration limit\n$/);
  expect(output().match(/is not running/g)).toHaveLength(1);
});

test('a new launch is followed from before its first line, and the stop of the last does not end it', async () => {
  const { run, launch, append } = madeUpRun();
  const { iterations: _, ...earlier } = (await run.read()).view;
  const output = capturedOutput();
  const following = follow(localRun({ ...launch, id: 'second' }), {});
  await new Promise(setImmediate);
  const { flow, checkout, branch, chains, stops, temporal } = earlier;
  append(
    { type: 'launched', launch: 'second', run: 'night', flow, checkout, branch, chains, stops, temporal },
    STOPPED,
  );
  expect(await following).toMatchObject({ launch: 'second', stopped: { reason: 'max_iterations' } });
  expect(output()).toContain('launched');
  expect(output()).not.toMatch(/#1|on request/);
});

test('an aborted follower gives the run as it stands', async () => {
  const { run } = madeUpRun({ ending: 'acting' });
  const output = capturedOutput();
  const abort = new AbortController();
  const following = follow(run, { signal: abort.signal });
  await until(output);
  abort.abort();
  expect(await following).toMatchObject({ stopped: null, turn: { n: 6 } });
});

test("another machine's run is followed an iteration at a time, without transcripts", async () => {
  const { elsewhere } = madeUpRun({ iterations: 12 });
  const text = await printedBy(() => follow(elsewhere, {}));
  expect(text.match(/#\d+/g)).toEqual(['#3', '#4', '#5', '#6', '#7', '#8', '#9', '#10', '#11', '#12']);
  await expect(printTranscript(elsewhere, '12', false)).rejects.toThrow('Run this command on laptop');
});

test("--turn gives a turn's folder, prompt and answer, and --raw what the harness printed", async () => {
  const { launch } = madeUpRun();
  const folder = turnFolder(launch, `${launch.id}/2-critic-1/1`);
  writeFiles(folder, { 'prompt.md': 'Judge this.', 'output.older.log': 'first\n', 'output.log': `${HOSTILE}\n` });
  writeResult(folder, { result: { outcome: { kind: 'ok', text: 'It is fine.' } }, keptBackground: false });
  expect(await printedBy(() => logs('night', { turn: '2:critic' }))).toBe(
    `#2 critic on codex (ok)\nFolder: ${folder}\n\n── Prompt ──\nJudge this.\n\n── Answer ──\nIt is fine.\n\n`,
  );
  expect(await printedBy(() => logs('night', { turn: '2:critic', raw: true }))).toBe('first\nsafe31mwords\n');
});

test.each([{ turn: '99' }, { turn: '2:judge' }, { turn: '../..' }, { raw: true }])(
  '%o is bad usage',
  async (options) => {
    madeUpRun();
    await expect(logs('night', options)).rejects.toThrow(UsageError);
  },
);
