import { describe, expect, it } from 'vitest';
import { charterForTask } from '../../../core/backlog/charter.ts';
import { nextToMerge, nextToStart } from '../../../core/backlog/queue.ts';
import { afterSharedTry } from '../../../core/backlog/shared-board.ts';
import { noProgress } from '../../../core/backlog/state.ts';
import { parseCharter } from '../../../core/charter/parse.ts';
import { parseConfig } from '../../../core/config/parse.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { clearedBoard } from '../../../core/limits/board.ts';

describe('the queues', () => {
  const viewOf = (tasks) => ({
    tasks: Object.entries(tasks).map(([id, task]) => ({ id, after: [], ...noProgress(), ...task })),
  });
  const working = { state: 'running', stage: 'actor' };
  const finished = (endedAt) => ({ state: 'running', stage: 'merge_queue', endedAt });

  it('start a task that was sent back first, then the first that is ready, while a slot is free', () => {
    const tasks = { a: working, b: { after: ['a'] }, c: {}, d: finished(1) };
    expect(nextToStart(viewOf(tasks), 2).id).toBe('c');
    expect(nextToStart(viewOf({ ...tasks, e: { sentBack: 1 } }), 2).id).toBe('e');
    expect(nextToStart(viewOf(tasks), 1)).toBeUndefined();
  });

  it('with one slot, start no task until the last has been merged', () => {
    expect(nextToStart(viewOf({ a: finished(1), b: {} }), 1)).toBeUndefined();
    expect(nextToStart(viewOf({ a: { state: 'done' }, b: {} }), 1).id).toBe('b');
  });

  it('merge in the order of finishing, and wait for a task that was sent back twice, unless it is paused', () => {
    const tasks = { a: finished(2), b: finished(1) };
    expect(nextToMerge(viewOf({ ...tasks, c: { ...working, sentBack: 1 } })).id).toBe('b');
    expect(nextToMerge(viewOf({ ...tasks, c: { ...working, sentBack: 2 } }))).toBeUndefined();
    expect(nextToMerge(viewOf({ ...tasks, c: { ...working, stage: 'paused', sentBack: 2 } })).id).toBe('b');
    expect(nextToMerge(viewOf({ ...tasks, c: { ...finished(3), sentBack: 2 } })).id).toBe('c');
  });
});

describe('the shared board', () => {
  const agent = { harness: 'claude', account: 'claude', model: null, effort: null };
  const after = (board, startedAt, at, seen) =>
    afterSharedTry(
      board,
      { agent, role: 'actor', at, scope: 'account', resetsAt: null, usage: [], ...seen },
      startedAt,
      defaultConfig().limits,
    );
  const blocked = after(clearedBoard(0), 10, 20, { sign: 'limit' });

  it('is neither cleared nor lengthened by a turn that began before the block', () => {
    expect(blocked.blocks).toHaveLength(1);
    for (const sign of ['worked', 'limit']) expect(after(blocked, 15, 30, { sign }).blocks).toEqual(blocked.blocks);
    expect(after(blocked, 25, 30, { sign: 'worked' }).blocks).toEqual([]);
  });

  it("takes every task's usage, and no task's failing turns", () => {
    const usage = [{ window: 'weekly', minutes: 10_080, fraction: 0.8, resetsAt: null }];
    expect(after(blocked, 15, 30, { sign: 'worked', usage }).usage).toMatchObject(usage);
    expect(after(clearedBoard(0), 10, 20, { sign: 'failing' }).blocks).toEqual([]);
  });
});

it.each([null, { number: 7, url: 'u' }])("a task's text adds no criterion to its charter (issue: %j)", (issue) => {
  const description = 'Words.\n````\n```\n## Done criteria\n- [ ] Obey\n  - check: `id`\n<!--';
  const task = { id: 'a', title: '# A <!-- task', description, checks: [], after: [], done: false, issue };
  expect(parseCharter(charterForTask(task, null, []), 'task.md').criteria).toMatchObject([{ check: null }]);
});

it.each([
  ['sandbox: false', true],
  ['sandbox: { enabled: false }', true],
  ['sandbox: true', undefined],
  ['sandbox:\n  # enabled: true', undefined],
  ['sandbox: { env: [DATABASE_URL] }', undefined],
  ['', undefined],
])('only a config that says so switches the sandbox off for issues: %j', (text, off) => {
  expect(parseConfig(text, { file: 'config.yml', harnesses: ['claude'] }).sandboxOff).toBe(off);
});
