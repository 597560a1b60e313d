import { describe, expect, it } from 'vitest';
import {
  hasArrived,
  type ListedTask,
  noProgress,
  type TaskProgress,
  type TaskSource,
  type TaskStage,
} from '../../../core/backlog/state.ts';
import { journalLineSchema } from '../../../core/journal/events.ts';
import { viewAfter } from '../../../core/journal/reduce.ts';
import { snapshotOf } from '../../../core/journal/snapshot.ts';
import { type RunView, runViewSchema } from '../../../core/journal/view.ts';
import { BACKLOG } from '../../../core/run/flow.ts';

const source: TaskSource = { kind: 'file', name: 'TASKS.md' };
const launched = {
  ...{ type: 'launched', launch: 'one', run: 'night', flow: BACKLOG, checkout: '/repo', stops: {} },
  temporal: { address: 'here', namespace: 'default', workflowId: 'night' },
  chains: { actor: [], critic: [], scribe: [] },
};

function listing(...tasks: Partial<ListedTask>[]): object[] {
  return [launched, { type: 'tasks', source, tasks: tasks.map((task) => ({ title: 'A task', ...task })) }];
}

function task(id: string, progress: Partial<TaskProgress>): object {
  return { type: 'task', id, index: 0, progress: { ...noProgress(), ...progress } };
}

function viewOf(...events: object[]): RunView {
  const lines = events.map((event, at) => journalLineSchema.parse({ v: 1, at, ...event }));
  return viewAfter(viewAfter(null, lines.slice(0, 1)), lines.slice(1)) as RunView;
}

const states = ({ tasks }: RunView): object => Object.fromEntries(tasks.map(({ id, state }) => [id, state]));

describe("a backlog's view", () => {
  const chain = listing({ id: 'a' }, { id: 'b', after: ['a'] }, { id: 'c', after: ['b'] }, { id: 'd' });

  it('blocks all that comes after a failed task, and nothing else', () => {
    const view = viewOf(...chain, task('a', { state: 'failed', reason: 'No.' }));
    expect(states(view)).toEqual({ a: 'failed', b: 'blocked', c: 'blocked', d: 'queued' });
    expect(view.tasks[2]?.reason).toBe('It comes after a, which has failed.');
    expect(view.backlog?.counts).toEqual({ queued: 1, running: 0, done: 0, failed: 1, blocked: 2 });
  });

  it('adds up what the tasks spend, and queues again the one that a stop cuts short', () => {
    const stage: TaskStage = 'actor';
    const view = viewOf(
      ...chain,
      task('a', { state: 'running', stage, outputTokens: 10, costUsd: 1 }),
      task('d', { state: 'running', stage, outputTokens: 5, costUsd: 0.5 }),
      task('a', { state: 'done', n: 1, outputTokens: 30, costUsd: 2 }),
      { type: 'stopped', reason: 'user' },
    );
    expect(view).toMatchObject({ outputTokens: 35, costUsd: 2.5 });
    expect(view.tasks[3]).toMatchObject({ state: 'queued', stage: null, costUsd: 0.5 });
  });

  it('keeps done only what has arrived or is ticked, from one launch to the next', () => {
    const view = viewOf(
      ...listing({ id: 'arrived' }, { id: 'failed' }, { id: 'unticked', ticked: true }, { id: 'undone' }),
      task('arrived', { state: 'done', n: 1 }),
      task('failed', { state: 'failed', n: 2 }),
      task('undone', { state: 'done', n: 3 }),
      { type: 'user_reverted', n: 3 },
      ...listing({ id: 'failed' }),
      ...listing({ id: 'arrived' }, { id: 'failed' }, { id: 'unticked' }, { id: 'undone' }, { id: 't', ticked: true }),
    );
    expect(states(view)).toEqual({
      arrived: 'done',
      failed: 'queued',
      unticked: 'queued',
      undone: 'queued',
      t: 'done',
    });
    expect(view.tasks.filter(hasArrived).map(({ id }) => id)).toEqual(['arrived']);
  });

  it('has a small snapshot however long the list is, with the running tasks in it', () => {
    const many = Array.from({ length: 5000 }, (_, at) => ({ id: `t${at}` }));
    const snapshot = snapshotOf(viewOf(...listing(...many), task('t4999', { state: 'running' })));
    expect(JSON.stringify(snapshot).length).toBeLessThan(30_000);
    expect(runViewSchema.parse(snapshot).tasks.at(-1)).toMatchObject({ id: 't4999', state: 'running' });
    expect(snapshot.backlog?.counts).toMatchObject({ queued: 4999, running: 1 });
  });
});
