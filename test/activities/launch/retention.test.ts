import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { removeExpiredFiles } from '../../../activities/launch/retention.ts';
import { runPath } from '../../../activities/store/launch.ts';
import { lockLaunch } from '../../../activities/workspace/locks.ts';
import { markSandboxUsed } from '../../../activities/workspace/sandbox/request.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { writeRun } from '../../support/journal.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

const DAY = 86_400_000;
const launch = { runId: 'night-1', id: 'second', run: 'night', config: defaultConfig() };
const SHARED = ['turns/originals/line.json', 'sandbox/caches/npm'];
const FOR_GOOD = ['journal.jsonl', 'git/work/1.json', 'jobs/train-1/tree/model.bin'];

beforeEach(() => {
  vi.stubEnv('OUROBOROS_HOME', scratchFolder());
  return () => vi.unstubAllEnvs();
});

/** Writes files of the run, which with the folders that hold them were last changed so many days ago. */
function leave(daysAgo, ...paths) {
  writeFiles(runPath(launch.runId), Object.fromEntries(paths.map((path) => [path, ''])));
  const time = new Date(Date.now() - daysAgo * DAY);
  for (const parts of paths.map((path) => path.split('/')))
    for (const at of parts.keys()) utimesSync(runPath(launch.runId, ...parts.slice(0, at + 1)), time, time);
}

const turns = (...names) => names.map((name) => `turns/${name}/1/output.log`);
const left = (...parts) => readdirSync(runPath(launch.runId, 'turns', ...parts)).sort();
const existing = (paths) => paths.filter((path) => existsSync(runPath(launch.runId, path)));

test('a run that is launched every night loses the turns that are older than 14 days, and nothing else', async () => {
  leave(15, ...turns('first/1-actor-1', 'first/1-checks-2', 'second/2-actor-1'), 'turns/first/charter');
  leave(15, ...SHARED, ...FOR_GOOD);
  leave(13, ...turns('second/3-actor-1'), 'journal.jsonl');

  await removeExpiredFiles(launch, Date.now());

  expect([left(), left('second')]).toEqual([['originals', 'second'], ['3-actor-1']]);
  expect(existing([...SHARED, ...FOR_GOOD])).toEqual([...SHARED, ...FOR_GOOD]);
});

test("a run that stopped that long ago keeps its journal, ledger and jobs' outputs", async () => {
  leave(15, ...turns('second/1-actor-1', 'second/2-actor-1'), ...SHARED, ...FOR_GOOD);

  await removeExpiredFiles(launch, Date.now());

  expect([left(), existing([...SHARED, ...FOR_GOOD])]).toEqual([[], FOR_GOOD]);
});

test('a live run that has waited for longer than its retention keeps what it may read again', async () => {
  const inUse = ['10-actor-7', '11-checks-8', 'flow', 'setup'];
  leave(30, ...turns('first/8-actor-1', ...['9-actor-5', ...inUse].map((name) => `second/${name}`)));
  leave(30, 'turns/second/writing', 'environment.json', 'journal.jsonl', ...SHARED);

  await removeExpiredFiles(launch, Date.now());

  expect([left(), left('second')]).toEqual([
    ['originals', 'second'],
    [...inUse, 'writing'],
  ]);
  expect(existing(SHARED)).toEqual(SHARED);
});

test('a run that is being launched again keeps its sandbox', async () => {
  leave(30, 'journal.jsonl', ...SHARED);
  lockLaunch({ ...launch, id: 'third', dir: join(scratchFolder(), 'checkout') });

  await removeExpiredFiles(launch, Date.now());

  expect(existing(SHARED)).toEqual(SHARED);
});

test('the caches stay once a landing has begun to use them', async () => {
  leave(30, 'journal.jsonl', ...SHARED);
  markSandboxUsed(launch.runId);

  await removeExpiredFiles(launch, Date.now());

  expect(existing(SHARED)).toEqual(['sandbox/caches/npm']);
});

test('nothing goes with the retention off, or from a task whose backlog is live', async () => {
  const all = [...turns('second/1-actor-1'), 'journal.jsonl', ...SHARED];
  leave(400, ...all);
  writeFiles(runPath('backlog-1'), { 'environment.json': '' });

  await removeExpiredFiles({ ...launch, config: { ...launch.config, retention: null } }, Date.now());
  await removeExpiredFiles({ ...launch, task: { runId: 'backlog-1' } }, Date.now());

  expect(existing(all)).toEqual(all);
});

test('what the sandbox moved out of the checkout stays', async () => {
  const moved = ['turns/second/1-actor-1/1/set-aside/.claude/notes.md', 'turns/second/setup/set-aside/.mcp.json'];
  leave(30, ...moved, ...turns('second/2-actor-2'));

  await removeExpiredFiles(launch, Date.now());

  expect([left('second'), existing(moved)]).toEqual([['1-actor-1', 'setup'], moved]);
});

test('the turns of work that awaits its review stay', async () => {
  const run = writeRun({ checkout: scratchFolder(), iterations: 1, ending: 'acting' });
  run.append({ type: 'ruled', n: 2, verdict: null, action: 'hold', outcome: 'held' });
  const folder = runPath(run.launch.runId, 'turns', run.launch.id);
  writeFiles(folder, { '1-actor-1/1/output.log': '', '2-actor-4/1/output.log': '' });

  await removeExpiredFiles(run.launch, Date.now() + 30 * DAY);

  expect(readdirSync(folder)).toEqual(['2-actor-4']);
});

test("a stopped backlog's task keeps its turns until it is done", async () => {
  const backlog = writeRun({ checkout: scratchFolder(), iterations: 1 });
  const list = (ticked) =>
    backlog.append({ type: 'tasks', source: { kind: 'file', name: 'a' }, tasks: [{ id: 'a', title: 'A', ticked }] });
  const task = { ...launch, task: { id: 'a', runId: backlog.launch.runId } };
  leave(30, ...turns('second/1-actor-1'));

  list(false);
  await removeExpiredFiles(task, Date.now());
  expect(left()).toEqual(['second']);

  list(true);
  await removeExpiredFiles(task, Date.now());
  expect(left()).toEqual([]);
});
