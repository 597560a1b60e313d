import { expect, test } from 'vitest';
import { list } from '../../../client/commands/list.ts';
import { printStatus, status } from '../../../client/commands/status.ts';
import { statusLines } from '../../../client/status/text.ts';
import { textOf } from '../../../client/terminal/layout.ts';
import { writeRun } from '../../support/journal.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { blockOn, HOSTILE, madeUpRun, printedBy } from '../../support/watching.ts';

const shown = () => printedBy(() => status('night', {}));
const json = async () => JSON.parse(await printedBy(() => status('night', { json: true })));

test('status tells what the run is for, how far it got and what the agent is doing', async () => {
  await madeUpRun({ ending: 'acting' }).callTools(['Read src/a.ts', 'Bash npm test']);
  const text = await shown();
  expect(text).toMatch(/^Run +night is running\nGoal +A fast, strict CSV importer\n/);
  expect(text).toMatch(/Now +#6 actor running \(claude\/opus:high\) for \d+s\n +Bash npm test\n/);
  expect(text).toContain('2 of 4 criteria met');
  expect(text).toContain('○ Every error names its line and column');
  expect(text).toContain('5 iterations: 4 kept, 1 reverted');
  expect(text).toContain('940 → 778.8, 17% lower (better)');
});

test('the JSON has the documented fields, and gives a reset as it was stated', async () => {
  const { launch, append } = madeUpRun({ ending: 'waiting' });
  const until = Date.parse('2126-10-18T00:50:00Z');
  append(blockOn('limit', { until, retryAt: until + 15_000 }), {
    type: 'waiting',
    until: until + 15_000,
    reason: 'limit',
  });
  const found = await json();
  expect(found).toMatchObject({
    run: 'night',
    flow: 'ouroboros',
    branch: 'ouroboros/night',
    state: 'waiting',
    stage: 'actor',
    iteration: 6,
    waitingUntil: '2126-10-18T00:50:15Z',
    stopReason: null,
    outputTokens: 89_437,
    blocked: [{ harness: 'claude', reason: 'limit', until: '2126-10-18T00:50:00Z' }],
    temporal: { address: '127.0.0.1:7233', namespace: 'default', workflowId: launch.workflowId },
  });
  expect(found.criteria[0]).toMatchObject({ id: 'gap-tests-pass', text: 'The tests pass', met: true });
  expect(found.usage[1]).toMatchObject({ harness: 'claude', window: 'weekly', fraction: 0.32 });
});

test('a finished run is shown with no host', async () => {
  madeUpRun().host.down();
  expect(await json()).toMatchObject({ state: 'stopped', stopReason: 'user', stage: null, iteration: 5, needs: [] });
  expect(await shown()).toContain('stopped on request');
});

const fault = { type: 'fault', step: 'commitWork', message: 'No space left on device' };
test.each([
  ['an expired login', [blockOn('auth')], /claude is not logged in.*\n +ouroboros refresh night/],
  ['empty credit', [blockOn('credits')], /claude is out of credit.*\n +ouroboros refresh night/],
  [
    'a wrong model',
    [blockOn('model', { scope: 'model', model: 'opsu' })],
    /no model "opsu".*\n +ouroboros config apply/,
  ],
  ['a step that keeps failing', [fault, fault], /"commitWork" has failed 2 times.*No space left on device/],
  [
    'an edited charter',
    [{ type: 'notice', kind: 'charter_edit', n: 6, text: 'Set aside.', restore: null }],
    /charter file was set aside.*\n +ouroboros charter adopt/,
  ],
])('%s comes first, with its remedy', async (_, events, words) => {
  madeUpRun({ ending: 'acting' }).append(...events);
  const [first] = (await shown()).split('\n\n');
  expect(first).toMatch(/^Needs you /);
  expect(first).toMatch(words);
});

test('a limit, or a single fault, needs no person', async () => {
  madeUpRun({ ending: 'waiting' }).append(fault);
  const text = await shown();
  expect(text).not.toContain('Needs you');
  expect(text).toMatch(/Blocked +claude: usage limit, resets \d\d:\d\d \(in 4\dm/);
  expect(text).toContain('No space left on device');
});

test('a run whose host is gone is interrupted, and says what continues it', async () => {
  madeUpRun({ ending: 'acting' }).host.down();
  expect(await shown()).toMatch(/^Needs you .*\n +ouroboros resume night\n\nRun +night is interrupted/);
});

test('a one-agent loop has rounds, and no criteria, verdict or branch', async () => {
  const { launch } = madeUpRun({ flow: 'ralph_loop', iterations: 3 });
  const text = await shown();
  expect(text).toContain('3 rounds: 3 kept');
  expect(text).toContain(`Where     ${launch.dir}`);
  expect(text).not.toMatch(/Criteria|null|undefined/);
});

test("another machine's snapshot counts the iterations that it leaves out", async () => {
  const { elsewhere } = madeUpRun({ iterations: 30 });
  expect(await printedBy(() => printStatus(elsewhere))).toContain('30 iterations; of the last 10: 9 kept, 1 reverted');
});

test('a long charter fits a narrow terminal, and shows its open criteria', async () => {
  const { run, append } = madeUpRun();
  const criteria = Array.from({ length: 40 }, (_, n) => ({ id: `c${n}`, text: `Claim ${n} holds`, met: n < 30 }));
  append({ type: 'charter', title: 'Long', mission: 'word '.repeat(500), criteria });
  const lines = statusLines(await run.read(), [], Date.now(), 60).map((line) => line.map(textOf).join(''));
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(60);
  expect(lines.join('\n')).toMatch(/30 of 40 criteria met\n +○ Claim 30 holds\n(.*\n){7} +and 2 more/);
});

test("agents' words cannot drive the terminal", async () => {
  const { append, callTools } = madeUpRun({ ending: 'acting' });
  await callTools([HOSTILE]);
  append({
    type: 'charter',
    title: HOSTILE,
    mission: `Why: ${HOSTILE}`,
    criteria: [{ id: 'a', text: HOSTILE, met: false }],
  });
  const text = await shown();
  expect(text.match(/safe31mwords/g)).toHaveLength(4);
});

test('list has a row for each run, newest first', async () => {
  madeUpRun({ endsAt: Date.now() - 86_400_000 });
  writeRun({ checkout: scratchFolder(), name: 'loop', flow: 'ralph_loop', ending: 'acting' }).append(blockOn('auth'));
  const rows = (await printedBy(() => list({}))).trimEnd().split('\n');
  expect(rows.map((row) => row.split(/ {2,}/))).toEqual([
    ['RUN', 'OWNER', 'HOST', 'REPOSITORY', 'FLOW', 'STATE', 'LAST STEP', 'PROGRESS'],
    [
      'loop',
      'user',
      'laptop',
      'invoices',
      'ralph_loop',
      'running, needs you',
      expect.stringMatching(/ ago$/),
      '5 rounds',
    ],
    ['night', 'user', 'laptop', 'invoices', 'ouroboros', 'stopped', '1d ago', '5 iterations, 2 of 4 criteria met'],
  ]);
  expect(JSON.parse(await printedBy(() => list({ json: true })))).toMatchObject([
    { run: 'loop', owner: 'user', host: 'laptop', repository: 'invoices', state: 'running' },
    { run: 'night', state: 'stopped' },
  ]);
});
