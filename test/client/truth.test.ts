import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchWithCharter, setAsideCharterEdit } from '../../activities/store/charter.ts';
import { printStatus } from '../../client/commands/status.ts';
import { feedOf } from '../../client/logs/feed.ts';
import { historyOf } from '../../client/page/model/history.ts';
import { nowOf } from '../../client/page/model/now.ts';
import { tasksOf } from '../../client/page/model/tasks.ts';
import { reportMarkdown } from '../../client/report/report.ts';
import { localRun } from '../../client/runs/find.ts';
import { INITIAL_PANEL } from '../../client/top/keys.ts';
import { drawScreen } from '../../client/top/screen.tsx';
import { noTaskPullRequest } from '../../core/backlog/state.ts';
import { parseCharter } from '../../core/charter/parse.ts';
import { needsOf } from '../../core/journal/facts/needs.ts';
import { happeningNow } from '../../core/journal/facts/now.ts';
import { madeUpBacklog } from '../support/made-up-backlog.ts';
import { writeFiles } from '../support/scratch.ts';
import { madeUpRun, printedBy } from '../support/watching.ts';

async function told(run) {
  const current = await run.read();
  const { view, status } = current;
  const at = view.lastEventAt;
  const needs = needsOf(view, status, at).map(({ text }) => text);
  return { view, now: happeningNow(view, status, at), needs: needs.join('\n'), page: nowOf(run, current, at) };
}

test('a wait says what follows it, or that the run stops first', async () => {
  const { run, append } = madeUpRun({ ending: 'waiting' });
  const { now, view } = await told(run);
  expect(now).toMatch(/to reset, 47m.* left; then iteration 6 is tried again$/);

  const deadline = { at: view.lastEventAt + 1_800_000, reason: 'after' };
  append({
    type: 'settings',
    at: view.lastEventAt,
    chains: view.chains,
    stops: { ...view.stops, deadline, max_cost_usd: 5 },
  });
  expect(await told(run)).toMatchObject({
    now: "waiting for a usage limit to reset, but the run's time is up first, in 30m",
    page: { next: { text: expect.stringContaining('so it stops'), at: deadline.at }, stops: ['at $5.00'] },
  });
});

test('a pause is still told of when the host is down', async () => {
  const { run, host } = madeUpRun({ ending: 'paused' });
  host.down();
  expect(await told(run)).toMatchObject({
    now: expect.stringMatching(/^interrupted while paused/),
    needs: expect.stringContaining('It stays paused'),
    page: { next: { text: 'Nothing happens until its host is back and you resume it.' } },
  });
});

test('the command that resumes a paused task names it', async () => {
  const { launch } = madeUpBacklog(['cache']).start('cache', { ending: 'paused' });
  const { now, page } = await told(localRun(launch));
  for (const words of [now, page.next.text]) expect(words).toContain('"ouroboros resume night.cache"');
});

test('no task of an interrupted backlog is said to be running', async () => {
  const { run, start, host } = madeUpBacklog(['cache']);
  start('cache');
  host.down();
  expect(await printedBy(() => printStatus(run))).toMatch(/done; 1 cut off\n +cut off +cache +in iteration 2$/m);
  expect(await reportMarkdown(run, {})).toContain('0 of 1 task done; 1 cut off.');
  expect(await reportMarkdown(run, {})).toContain('## Interrupted tasks\n\n- `cache` (in iteration 2)\n');
  expect(tasksOf(await run.read(), Date.now()).rows[0].detail).toBe('in iteration 2');
});

test('a backlog with only pull requests left says what follows', async () => {
  const { run, start, end } = madeUpBacklog(['cache']);
  start('cache');
  end('cache');
  const { view, status } = await run.read();
  expect(nowOf(run, { view: { ...view, keepsPullRequest: true }, status }, Date.now())).toMatchObject({
    headline: 'Waiting for the pull requests and their CI',
    next: { text: expect.stringContaining('sends its task back') },
  });
});

test.each([
  [0, "during the actor's turn in iteration 6, so probably by that agent"],
  [-100, 'between turns, when no agent was running'],
])('an edit of the charter %d ms after a turn began is attributed', async (after, whose) => {
  const { run, launch } = madeUpRun({ ending: 'acting' });
  const charter = '# Goal: Import\n## Mission\nImport.\n';
  launchWithCharter(launch, parseCharter(charter, 'goal.md'));
  writeFiles(launch.dir, { [launch.charterPath]: `${charter}And less.\n` });
  const editedAt = new Date((await run.read()).view.turn.startedAt + after);
  utimesSync(join(launch.dir, launch.charterPath), editedAt, editedAt);
  setAsideCharterEdit(launch);
  const { view, needs } = await told(run);
  expect(needs).toContain(`It was made ${whose}.`);
  const reworded = { ...view, notices: view.notices.map((notice) => ({ ...notice, text: 'Set aside.' })) };
  expect(needsOf(reworded, 'running', Date.now())[0].text).toContain(whose);
});

test('an edit of the charter that 0.1.0 noted has no known author', async () => {
  const { run, append } = madeUpRun({ ending: 'acting' });
  append({ type: 'notice', kind: 'charter_edit', n: 6, text: 'goal.md was edited.', restore: null });
  expect((await told(run)).needs).toContain('An agent may have made it.');
});

async function logged(run) {
  const lines = [];
  await feedOf(run, 'all', (_at, _n, { label, text }) => lines.push(`${label} ${text}`))();
  return lines;
}

function inUserFlow() {
  const made = madeUpRun({ flow: 'mine.mjs', iterations: 1, ending: 'paused' });
  made.append(
    { type: 'control', id: 'r', kind: 'resume' },
    { type: 'flow_adopted', id: 'a' },
    { type: 'iteration_started', n: 2 },
    { type: 'flow_call', n: 2, id: 'c', kind: 'sh', summary: 'npm test' },
  );
  return made;
}

test("a user's flow is said to stop after its call, and not its round", async () => {
  const { run, append } = inUserFlow();
  append({ type: 'control', id: 's', kind: 'stop' });
  expect((await told(run)).page.next.text).toBe('The run stops after the call in flight.');
  expect((await logged(run)).at(-1)).toBe('request stop after the call in flight');
  const panel = { ...INITIAL_PANEL, mode: 'confirming' };
  const frame = { ...(await run.read()), columns: 100, rows: 30, now: Date.now(), tools: [], panel };
  expect(drawScreen(frame)).toContain('after the call in flight');
});

test('a round that is stuck on failed turns does not blame the file', async () => {
  const { run, append } = inUserFlow();
  append({ type: 'flow_stuck', n: 2, problem: 'No value.', agentFailed: true });
  const { now, needs, page } = await told(run);
  expect([now, page.next.text]).toEqual([
    '#2 waiting for its agent to be fixed',
    'The round starts again once its agent is fixed.',
  ]);
  for (const words of [needs, (await logged(run)).at(-1)]) expect(words).toContain('Fix what makes the agent fail');
});

test("a backlog's log tells once that a task is done, though a later launch looks at its pull request", async () => {
  const { run, start, end, set, append } = madeUpBacklog(['cache']);
  start('cache');
  end('cache');
  append({ type: 'tasks', source: { kind: 'file', name: 'TASKS.md' }, tasks: [{ id: 'cache', title: 'cache' }] });
  set('cache', { pullRequest: { ...noTaskPullRequest(), url: 'https://example.com/1', state: 'open' } });
  expect((await logged(run)).filter((line) => /^(done|pr) /.test(line))).toEqual([
    expect.stringMatching(/^done cache/),
    'pr cache: https://example.com/1',
  ]);
});

test('work on a deleted branch has not landed, and its records are not those of the new branch', async () => {
  const { run, append } = madeUpRun({ iterations: 2 });
  const text = 'The branch ouroboros/night was deleted, so it starts again from HEAD.';
  append(
    { type: 'notice', kind: 'repaired', n: 2, text, restore: 'git branch old 1234' },
    { type: 'iteration_started', n: 3 },
    { type: 'recorded', n: 3, record: 'r-0002', title: 'Anew', fold: null },
    { type: 'iteration_ended', n: 3, outcome: 'kept' },
  );
  const sections = (await reportMarkdown(run, {})).split(/^## /m);
  const listed = (heading) => sections.find((each) => each.startsWith(heading)).match(/(?<=^- Iteration )\d/gm);
  expect([listed('What landed'), listed('On the deleted branch')]).toEqual([['3'], ['1', '2']]);
  const { rows } = historyOf((await run.read()).view, {
    claims: [],
    folds: [],
    records: [{ id: 'r-0002', title: 'Anew' }],
  });
  expect(rows.map(({ deleted, record }) => [deleted, record])).toEqual([
    [true, null],
    [true, null],
    [false, 'r-0002'],
  ]);
});
