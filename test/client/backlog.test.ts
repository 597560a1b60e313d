import { execa } from 'execa';
import { expect, test } from 'vitest';
import { alertContextOf } from '../../activities/alerts/alert-context.ts';
import { printStatus } from '../../client/commands/status.ts';
import { reportJson } from '../../client/report/json.ts';
import { reportMarkdown } from '../../client/report/report.ts';
import { dueAlerts, newCursor } from '../../core/alerts/due.ts';
import { commandLine } from '../../core/shell.ts';
import { CLI } from '../support/host.ts';
import { madeUpBacklog } from '../support/made-up-backlog.ts';
import { NO_TMUX, openTerminal } from '../support/tmux.ts';
import { HOSTILE, printedBy } from '../support/watching.ts';

const HOUR = 3_600_000;
const HANGS = { kind: 'check_hangs', text: 'The check "tests" hangs.', command: 'ouroboros config apply' };

/** One task in each state. */
function midNight() {
  const backlog = madeUpBacklog([
    { id: 'parser', title: 'Parser' },
    { id: 'US-2', title: `Print ${HOSTILE}` },
    { id: 'docs', title: 'Docs', after: ['US-2'] },
    'cache',
    { id: 'ship', title: 'Ship', after: ['parser', 'cache'] },
  ]);
  backlog.start('parser', { iterations: 5, ending: 'stopped' });
  backlog.end('parser');
  backlog.start('US-2', { ending: 'stopped' });
  backlog.end('US-2', 'It was not done after 5 iterations.');
  backlog.start('cache');
  const cli = async (...args) => (await execa(process.execPath, [CLI, ...args], { cwd: backlog.launch.dir })).stdout;
  return { ...backlog, cli };
}

test('status, the report and the log have a row for each task, and the JSON has the same', async () => {
  const { run, cli, set } = midNight();
  set('cache', { needs: [HANGS] });
  const status = await printedBy(() => printStatus(run));
  expect(status).toMatch(/^Needs you Task cache: The check "tests" hangs.\n +ouroboros config apply/);
  expect(status).toContain('Goal      The tasks of TASKS.md\nNow       working on cache\n');
  expect(status.replace(/ \(1m \d+s\)/g, '')).toContain(
    [
      'Tasks     1 of 5 tasks done; 1 running, 1 failed, 1 blocked, 1 queued',
      'done     parser  2 iterations',
      'failed   US-2    Print safe31mwords — It was not done after 5 iterations. Its branch is ouroboros-task/night/US-2',
      'blocked  docs    It comes after US-2, which has failed.',
      'running  cache   needs you; actor running in iteration 2',
      'queued   ship    after cache',
      'To open a task: ouroboros status night.parser',
    ].join('\n          '),
  );
  expect(await cli('status', 'night.cache')).toMatch(/^Run +night.cache is running \(a task of the backlog night\)/);

  const report = await reportMarkdown(run, {});
  expect(report).toMatch(/^# The tasks of TASKS.md\n\n1 of 5 tasks done/);
  expect(report).toMatch(/## Decisions made for you\n\n.*\n\n- `parser`: /);
  expect(report).toMatch(/## Failed tasks\n\n- `US-2`: .*\n.*5 iterations.\n.*`ouroboros-task\/night\/US-2`/);
  expect(report).toMatch(/\| actor on claude/);
  expect(report).not.toMatch(/round/i);

  const json = await reportJson(run, Date.now());
  expect(json.tasks.map(({ state }) => state)).toEqual(['done', 'failed', 'blocked', 'running', 'queued']);
  expect(json.tasks[0]).toMatchObject({ id: 'parser', title: 'Parser', run: 'night.parser', pullRequest: null });
  expect(json.decisions[0].task).toBe('parser');

  const log = (await cli('logs', 'night')).split('\n').map((line) => line.slice(14).replace(/ +/g, ' '));
  expect(log.slice(2)).toEqual([
    'tasks 0 of 5 tasks done; 5 queued',
    'started parser: its own steps are in "ouroboros logs night.parser"',
    'done parser: 2 iterations (1 of 5 tasks done; 4 queued)',
    expect.stringMatching(/^started US-2/),
    'failed US-2: It was not done after 5 iterations. Its branch is ouroboros-task/night/US-2',
    'blocked 1 task after US-2',
    expect.stringMatching(/^started cache/),
    'needs you cache: The check "tests" hangs. ouroboros config apply',
  ]);
});

test('with thousands of tasks, status and the report stay short and count what they leave out', async () => {
  const ids = Array.from({ length: 2000 }, (_, n) => `job-${n}`);
  const { run, elsewhere, set, end } = madeUpBacklog(ids, { kind: 'issues', name: 'ready' });
  for (const [n, id] of ids.slice(0, 200).entries()) end(id, n % 2 ? 'It broke.' : null);
  for (const id of ids.slice(200, 208)) set(id, { state: 'running', stage: 'checks', needs: [HANGS] });
  for (const seen of [run, elsewhere]) {
    const status = await printedBy(() => printStatus(seen));
    expect(status.split('\n').length).toBeLessThan(40);
    expect(status).toContain('100 of 2000 tasks done; 8 running, 100 failed, 1792 queued');
    expect(status).toMatch(/and 19\d\d more, which "ouroboros report night --all" lists\n.*strangers' text/);
    expect(status.match(/Needs you.*/g)).toEqual([expect.stringContaining('job-200 (and likewise job-201, job-202')]);
  }
  const report = await reportMarkdown(run, {});
  expect(report.split('\n').length).toBeLessThan(220);
  expect(report).toContain('And 1756 more');
  expect((await reportMarkdown(run, { all: true })).match(/^- `job-/gm)).toHaveLength(2000);
});

test.skipIf(NO_TMUX)('in top, a key opens the selected task and another leads back', async () => {
  const { launch, end } = midNight();
  const terminal = openTerminal(launch.dir, {});
  terminal.type(`${commandLine(process.execPath, CLI, 'top', 'night')}\r`);
  await terminal.shows(/1 of 5 tasks done.*\n› running +cache.*\n +failed +US-2.*\n +blocked.*\n +queued.*\n +done/);
  terminal.press('Down');
  await terminal.shows(/› failed +US-2/);
  end('cache');
  await terminal.shows(/2 of 5 tasks done.*\n› failed +US-2/);
  terminal.press('Enter');
  await terminal.shows(/^night.US-2 ● stopped.*esc back/s);
  terminal.press('Escape');
  await terminal.shows(/^night ● running.*› failed +US-2/s);
  terminal.press('Down');
  terminal.press('Enter');
  await terminal.shows(/docs has not been started/);
  terminal.type('q');
});

test("a backlog's alerts tell of its tasks' needs and failures, and do not take their work for silence", () => {
  const { launch, append, set, start, end } = madeUpBacklog(['a', 'b', 'c', 'd']);
  const context = () => alertContextOf(launch, { served: true, awakeMs: HOUR });
  let cursor = newCursor(context().view, Date.now());
  const due = (later = 0) => {
    const next = dueAlerts(cursor, { ...context(), now: Date.now() + later });
    cursor = JSON.parse(JSON.stringify(next.cursor));
    return next.messages.map(({ title, body }) => `${title.replace('invoices/night: ', '')}\n${body}`);
  };
  for (const id of ['a', 'b', 'c', 'd']) start(id);
  set('a', { needs: [HANGS] });
  expect(due()).toEqual(['needs you\nTask a: The check "tests" hangs. ouroboros config apply']);
  set('b', { needs: [HANGS] });
  expect(due()).toEqual([]);

  end('a', 'It broke.');
  expect(due()).toEqual([
    expect.stringMatching(/^the task a failed\na failed, on ouroboros-task\/night\/a: It broke./),
  ]);
  end('b', 'It broke too.');
  end('c', 'You stopped it.');
  expect(due()).toEqual([]);
  expect(due(6 * 60_000)).toEqual([expect.stringMatching(/^2 tasks failed\nc failed.*\nb failed/)]);

  append({ type: 'notice', n: 3, kind: 'looping', text: 'Old.', restore: null, at: Date.now() - 3 * HOUR });
  expect(context().view.lastEventAt).toBeLessThan(Date.now() - 2 * HOUR);
  expect(due()).toEqual([]);

  end('d');
  append({ type: 'stopped', reason: 'tasks' });
  expect(due()).toEqual([expect.stringMatching(/^stopped with no task left.*1 of 4 tasks done; 3 failed\nc failed/s)]);
});
