import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchWithCharter, setAsideCharterEdit } from '../../activities/store/charter.ts';
import { printStatus } from '../../client/commands/status.ts';
import { historyOf } from '../../client/page/model/history.ts';
import { nowOf } from '../../client/page/model/now.ts';
import { tasksOf } from '../../client/page/model/tasks.ts';
import { reportMarkdown } from '../../client/report/report.ts';
import { localRun } from '../../client/runs/find.ts';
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
  expect(await printedBy(() => printStatus(run))).toMatch(/^ +cut off +cache +in iteration 2$/m);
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
  expect((await told(run)).needs).toContain(`It was made ${whose}.`);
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
