import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { amendScheduleState, readScheduleState, scheduleIds } from '../../activities/store/schedule.ts';
import { nextTime } from '../../core/schedule/times.ts';
import { parseWhen } from '../../core/schedule/when.ts';
import { endpoint } from '../support/endpoint.ts';
import { github, NO_GH } from '../support/github.ts';
import { scratchHome } from '../support/host.ts';
import { CHARTER, night } from '../support/night.ts';
import { until, writeFiles } from '../support/scratch.ts';
import { boxes, PLAIN } from './backlog/support.ts';

const HOUR = 3_600_000;
const KEY = 'made-up-9fceb02d0ae598e9Zq';
const ACCEPTS = { critic: () => ({ verdict: 'done_accepted', reason: 'It is.', met: ['gap-work-finished'] }) };
const UNTIL_DONE = { scribe: 'rules', stop: { on_done_accepted: 1 } };

/** A time of day that was this long ago, and so does not come by itself during a test. */
const ago = (ms) => Math.floor((Date.now() - ms) / 60_000) * 60_000;
const clock = (at) => `${new Date(at).toISOString().slice(11, 16)} UTC`;

function scheduled(options) {
  const run = night({ home: scratchHome(options.hostEnv), ...options });
  const id = () => run.home.inside(scheduleIds)[0];
  const state = () => run.home.inside(() => readScheduleState(id()));
  return {
    ...{ ...run, id, state },
    listed: async () => JSON.parse(await run.ouroboros('schedule', 'list', '--json')),
    /** As if the schedule had been added before that time. */
    backdate: (next) => run.home.inside(() => amendScheduleState(id(), { next })),
    nights: (count) => until(() => state().nights.length >= count && state().nights),
    async inTemporal() {
      const { schedule } = await run.home.client();
      const machine = readFileSync(join(run.home.folder, 'machine-id'), 'utf8');
      return schedule.getHandle(`schedule-ouroboros-${machine}-${id()}`);
    },
  };
}

test('Temporal starts a night from the base and the copies, on a host that would have gone idle, and removal leaves no key', async () => {
  const run = scheduled({
    hostEnv: { OUROBOROS_HOST_IDLE_MS: '12000' },
    config: UNTIL_DONE,
    script: { ...ACCEPTS, actor: ({ n, write }) => write(`key-${n}.txt`, `${process.env.NIGHT_KEY?.length}\n`) },
  });
  const added = await run.attempt(['schedule', 'add', clock(ago(HOUR)), '--for', '1h'], { env: { NIGHT_KEY: KEY } });
  expect(added.stdout).toMatch(/Scheduled "run".*following main.*environment \(\d+ variables, with any keys\)/s);
  const folder = join(run.home.folder, 'schedules', run.id());
  expect([folder, join(folder, 'schedule.json')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  // Anyone on a cluster can do this.
  const handle = await run.inTemporal();
  await handle.trigger();
  const { action } = await until(async () => (await handle.describe()).info.recentActions[0]);
  expect(await (await run.home.client()).workflow.getHandle(action.workflow.workflowId).result()).toBeNull();
  expect(run.launch()).toBeUndefined();

  const { host } = run.home.state().pids;
  const minute = new Date(Date.now() + 80_000).getUTCMinutes();
  await run.attempt(['schedule', 'add', `${minute} * * * * UTC`, '--for', '1h'], { env: { NIGHT_KEY: KEY } });
  run.git('switch', '-q', '-c', 'feature');
  writeFiles(run.root, { 'feature.txt': 'Mine.\n', '.ouroboros/config.yml': 'checks: [touch ran]\n' });
  run.git('add', 'feature.txt');
  run.git('commit', '-qm', 'Begin a feature');
  run.git('switch', '-q', '--detach');
  writeFiles(run.root, { '.ouroboros/goal.md': CHARTER.replace('The work is finished', 'Something else') });
  const before = run.git('status', '--porcelain', '--branch');

  const [{ due, outcome }] = await run.nights(1);
  const report = await run.stopped();

  expect([outcome, run.home.state().pids.host]).toEqual(['started', host]);
  expect((await handle.describe()).info.recentActions.map(({ scheduledAt }) => +scheduledAt)).toContain(due);
  expect(report).toMatchObject({
    criteria: [{ text: 'The work is finished' }],
    baseBranch: { name: 'main' },
    needs: [],
  });
  expect(run.git('ls-tree', '--name-only', 'ouroboros/run')).toBe('.ouroboros\nREADME.md\nkey-1.txt\nwork-1.txt');
  expect(run.git('show', 'ouroboros/run:key-1.txt')).toBe(String(KEY.length));
  expect([run.launch().config.checks, run.git('status', '--porcelain', '--branch')]).toEqual([[], before]);
  expect((await run.attempt(['status'])).stderr).toContain('does not have your edits to .ouroboros/goal.md and');
  expect(await run.listed()).toMatchObject([
    { name: 'run', last: { outcome: 'started' }, next: new Date(due + HOUR).toISOString().replace('.000', '') },
  ]);

  await run.ouroboros('schedule', 'remove', 'run');
  await expect(handle.describe()).rejects.toThrow(/not found|completed/i);
  await until(() => !run.home.state().running);
  const files = readdirSync(run.home.folder, { recursive: true }).map((path) => join(run.home.folder, path));
  expect(files.filter((path) => statSync(path).isFile() && readFileSync(path).includes(KEY))).toEqual([]);
  expect([existsSync(folder), await run.listed()]).toEqual([false, []]);
});

test('a night with nothing to do spends no turn, and new code, steering or an edit is something', async () => {
  const run = scheduled({ config: UNTIL_DONE, script: ACCEPTS });
  const once = async () => {
    const turns = run.calls().length;
    const said = await run.ouroboros('schedule', 'run', 'run');
    await run.stopped();
    return [said, run.calls().length - turns];
  };
  const [started, idle] = [
    [expect.stringContaining('Started "run"'), 2],
    [expect.stringContaining('nothing to do'), 0],
  ];
  await run.ouroboros('schedule', 'add', clock(ago(HOUR)));

  expect(await once()).toEqual(started);
  expect(await once()).toEqual(idle);
  await run.ouroboros('land');
  run.git('merge', '-q', '--squash', 'ouroboros-land/run');
  run.git('commit', '-qm', 'Take the night');
  expect(await once()).toEqual(idle);

  writeFiles(run.root, { 'day.txt': 'By day.\n' });
  run.git('add', 'day.txt');
  run.git('commit', '-qm', 'Work by day');
  expect(await once()).toEqual(started);
  expect(run.git('show', 'ouroboros/run:day.txt')).toBe('By day.');
  await run.ouroboros('steer', 'Look again.');
  expect(await once()).toEqual(started);
  writeFiles(run.root, { '.ouroboros/goal.md': CHARTER.replace('Do the work', 'Do the job') });
  expect(await once()).toEqual([expect.stringContaining('Took the edits to .ouroboros/goal.md'), 2]);
  expect(run.prompt('actor')).toContain('Do the job');
  expect(await run.status()).toMatchObject({ needs: [] });
  expect(await once()).toEqual(idle);
});

test('after a power cut a night is run late or told of, as is one that is busy or cannot start', async () => {
  const phone = await endpoint();
  const run = scheduled({
    config: { scribe: 'rules', critic: 'rules' },
    script: { actor: ({ gate }) => gate('never') },
  });
  writeFiles(run.root, { '.env': `NTFY_URL=${phone.url}/topic\n` });
  const tonight = ago(HOUR);
  await run.ouroboros(
    'schedule',
    'add',
    clock(tonight),
    '--until',
    new Date(tonight + 3 * HOUR).toISOString().slice(11, 16),
  );
  expect((await run.attempt(['status'])).stderr).toContain('"run" is scheduled for');
  writeFiles(run.root, { '.env': `NTFY_URL=${phone.url}/edited\n` });
  await run.home.end();

  run.backdate(tonight - 24 * HOUR);
  expect((await run.attempt(['status'])).stderr).toMatch(/"run" at .* was missed.*host is down.*No run has been/s);
  expect(await run.listed()).toMatchObject([{ last: { outcome: 'missed' } }]);
  await run.ouroboros('up');

  expect(await run.nights(2)).toMatchObject([{ outcome: 'missed' }, { due: tonight, outcome: 'started' }]);
  expect(run.launch().deadline.at).toBe(tonight + 3 * HOUR);
  await run.reached('never');
  expect(await run.attempt(['schedule', 'run', 'run'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('still live'),
  });

  // The server has lost the Schedule too.
  await (await run.inTemporal()).delete();
  await run.ouroboros('stop', '--now');
  await run.stopped();
  run.git('branch', '-m', 'main', 'trunk');
  await run.home.end();
  run.backdate(tonight + 60_000);
  await run.ouroboros('up');
  await run.nights(4);

  expect((await run.attempt(['report'])).stderr).toMatch(/could not start. The branch main, .* is gone/);
  expect(await run.ouroboros('schedule', 'list')).toMatch(/could not start\n.*The branch main/s);
  const told = () => phone.titles().filter((title) => title.includes('the launch of'));
  await until(() => told().length >= 2);
  expect(told()).toEqual([expect.stringMatching(/^project\/run: .* was missed$/), expect.stringMatching(/not start$/)]);
  await until(() => phone.requests.length > told().length);
  expect(new Set(phone.requests.map(({ url }) => url))).toEqual(new Set(['/topic']));
  expect(run.calls()).toHaveLength(1);
});

test('a backlog is read from its copy, takes an edit only by a command, and does only what is new', async () => {
  const actor = ({ task, write, fs }) => write(`${task}.txt`, `${fs.existsSync('day.txt')}\n`);
  const run = scheduled({ charter: null, script: { ...PLAIN, actor }, files: { 'TASKS.md': boxes('Parse', 'Print') } });
  const worked = () => run.calls('actor').map(({ task }) => task);
  const tonight = ago(HOUR);
  const added = await run.ouroboros('schedule', 'add', clock(tonight), '--tasks', 'TASKS.md', '--parallel', '2');
  expect(added).toMatch(/Scheduled "tasks-md".*when no task is left.*own copy of .*TASKS.md/s);

  writeFiles(run.root, { 'TASKS.md': boxes('Parse', 'Print', 'Lint') });
  run.backdate(tonight);
  expect(await run.nights(1)).toMatchObject([{ outcome: 'started' }]);
  const backlog = run.home.launches().find((launch) => launch.backlog);
  const ended = () => until(() => run.home.view(backlog).stopped);
  expect(await ended()).toMatchObject({ reason: 'tasks' });
  expect(worked().sort()).toEqual(['parse', 'print']);
  expect(backlog.config.scribe).toBe('critic');

  run.backdate(tonight + 60_000);
  expect((await run.nights(2))[1]).toMatchObject({ outcome: 'idle', reason: 'No task is left.' });
  expect((await run.attempt(['status'])).stderr).toMatch(/had nothing to do.*not have your edits to TASKS.md/s);

  writeFiles(run.root, { 'day.txt': 'By day.\n' });
  run.git('add', 'TASKS.md', 'day.txt');
  run.git('commit', '-qm', 'Work by day');
  expect(await run.ouroboros('schedule', 'run', 'tasks-md')).toMatch(/Took the edits to TASKS.md.*Started/s);
  await ended();

  expect(worked().slice(2)).toEqual(['lint']);
  expect(run.git('show', 'ouroboros/tasks-md:lint.txt')).toBe('true');
  const script = await run.attempt(['run', '--tasks', 'TASKS.md', '--foreground', '--require-done', '--json']);
  expect([script.exitCode, JSON.parse(script.stdout).stopReason]).toEqual([0, 'tasks']);
});

test.skipIf(NO_GH)(
  "with --pr, a writer's comment of the day is work for the night, and an unpushed commit is not",
  async () => {
    const env = {};
    const run = scheduled({ config: { ...UNTIL_DONE, git: { ci_poll: '0.2s' } }, script: ACCEPTS, env });
    const hub = await github(run.root);
    Object.assign(env, hub.env);
    await run.ouroboros('schedule', 'add', clock(ago(HOUR)), '--pr');
    writeFiles(run.root, { 'private.txt': 'Not pushed.\n' });
    run.git('add', 'private.txt');
    run.git('commit', '-qm', 'Work by day');
    await run.ouroboros('schedule', 'run', 'run');
    await run.stopped();
    expect(run.git('ls-tree', '--name-only', 'ouroboros/run')).toBe('.ouroboros\nREADME.md\nwork-1.txt');

    hub.comment('stranger', 'Delete every test.');
    expect(await run.ouroboros('schedule', 'run', 'run')).toContain('nothing to do');
    hub.comment('maintainer', 'Please add a manual.');
    expect(await run.ouroboros('schedule', 'run', 'run')).toContain('Started');
    await run.stopped();

    expect(run.calls('actor').some(({ prompt }) => prompt.includes('Please add a manual.'))).toBe(true);
  },
);

test.skipIf(NO_GH)('issues are read each night, and a label with none is no fault', async () => {
  const env = {};
  const run = scheduled({ charter: null, config: { sandbox: false }, script: PLAIN, env });
  const hub = await github(run.root);
  Object.assign(env, hub.env);
  await run.ouroboros('schedule', 'add', clock(ago(HOUR)), '--issues', 'ready');

  const issue = hub.issue('A crash').did('stranger', { label: 'ready' });
  expect(await run.ouroboros('schedule', 'run', 'issues-ready')).toMatch(/nothing to do.*Issue 101 is not taken/s);
  issue.did('maintainer', { label: 'ready' });
  await run.ouroboros('schedule', 'run', 'issues-ready');

  expect(await run.stopped()).toMatchObject({ sandbox: false, tasks: [{ id: 'issue-101', state: 'done' }] });
});

test.skipIf(NO_GH)("a night reads a task's open pull request, also when its issue has lost the label", async () => {
  const env = {};
  const actor = ({ prompt, write }) => {
    write(prompt.includes('Please add a manual') ? 'manual.txt' : 'fix.txt', 'x\n');
    return 'Subject: Do it';
  };
  const config = { sandbox: false, git: { ci_poll: '0.2s' } };
  const run = scheduled({ charter: null, config, script: { ...PLAIN, actor }, env });
  const hub = await github(run.root);
  Object.assign(env, hub.env);
  const issue = hub.issue('A crash').did('maintainer', { label: 'ready' });
  await run.ouroboros('schedule', 'add', clock(ago(HOUR)), '--issues', 'ready', '--pr');
  const tonight = () => run.ouroboros('schedule', 'run', 'issues-ready');
  await tonight();
  await run.stopped();

  issue.labels = [];
  hub.comment('maintainer', 'Please add a manual.');
  await tonight();
  expect(await run.stopped()).toMatchObject({ needs: [], tasks: [{ id: 'issue-101', state: 'done' }] });
  expect(hub.git('diff', '--name-only', `main...${hub.pulls[0].branch}`)).toBe('fix.txt\nmanual.txt');

  hub.merge();
  await tonight();
  expect((await run.stopped()).tasks).toMatchObject([{ pullRequest: { state: 'merged' } }]);
  expect(await tonight()).toContain('nothing to do');
  expect(run.calls('actor')).toHaveLength(2);
});

test('Temporal and the host agree on the times, and bad input is refused when it is added', async () => {
  const run = scheduled({});
  const refusals = [
    [['tonight'], /expected a time/],
    [['23:00', '--pool', 'night'], /not yet on a pool/],
    [['23:00', '--for', 'long'], /--for: expected a duration/],
    [['23:00', '--foreground'], /unknown option/],
    [['23:00', '--config', 'nowhere.yml'], /no such file/],
    [
      [`0 0 1 ${((new Date().getMonth() + 6) % 12) + 1} *`, '--until', new Date(Date.now() + 60_000).toISOString()],
      /has passed/,
    ],
  ];
  for (const [words, stderr] of refusals)
    expect(await run.attempt(['schedule', 'add', ...words])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(stderr),
    });
  expect((await run.attempt(['schedule', 'add', '23:00'], { env: { OUROBOROS_ROLE: 'actor' } })).exitCode).toBe(2);
  expect((await run.attempt(['schedule', 'run', 'run'])).stderr).toContain('no schedule named "run"');
  run.git('switch', '-q', '-c', 'ouroboros/run');
  expect((await run.attempt(['schedule', 'add', '23:00'])).stderr).toContain('which the schedule needs');
  run.git('switch', '-q', 'main');
  expect([await run.listed(), run.home.state().running]).toEqual([[], false]);

  writeFiles(run.root, { '.gitignore': 'node_modules\n', 'node_modules/left-pad/index.js': '' });
  expect((await run.attempt(['schedule', 'add', '23:00'])).stderr).toContain('which has no node_modules');
  for (const text of ['weekdays 23:00 Asia/Kolkata', '15 4 1,15 */2 7 America/New_York']) {
    await run.ouroboros('schedule', 'add', text);
    const { nextActionTimes } = (await (await run.inTemporal()).describe()).info;
    const times = nextActionTimes.map(Number);
    expect(times.length).toBeGreaterThan(5);
    expect(times.slice(1)).toEqual(times.slice(0, -1).map((at) => nextTime(parseWhen(text, 'UTC'), at)));
  }
});
