import { readFileSync, writeFileSync } from 'node:fs';
import { journalPath } from '../../activities/store/journal.ts';
import { writeLaunch } from '../../activities/store/launch.ts';
import { noProgress } from '../../core/backlog/state.ts';
import { writeRun } from './journal.ts';
import { madeUpRun } from './watching.ts';

/**
 * A made-up live backlog named `night`, as `madeUpRun`. A task is an id, or its fields. `start(id, options)` gives a
 * task a made-up run of its own, `set(id, change)` journals its progress, and `end(id, reason)` has it arrive or fail.
 */
export function madeUpBacklog(list, source = { kind: 'file', name: 'TASKS.md' }) {
  const made = madeUpRun({ iterations: 0, ending: 'acting' });
  const { launch, append } = made;
  const tasks = list.map((task) => (typeof task === 'string' ? { id: task, title: task } : task));
  rewriteLaunched(launch.runId, { flow: 'backlog', metricGoal: null }, 0);
  writeLaunch({ ...launch, flow: 'backlog', backlog: { source, steeringSince: 0 } });
  append({ type: 'tasks', source, tasks });

  const progress = new Map();
  let n = 0;
  function set(id, change) {
    progress.set(id, { ...noProgress(), ...progress.get(id), ...change });
    append({ type: 'task', id, index: tasks.findIndex((task) => task.id === id), progress: progress.get(id) });
  }
  function start(id, options = {}) {
    const own = writeRun({ checkout: launch.origin, name: `night.${id}`, iterations: 1, ending: 'acting', ...options });
    const task = { id, run: 'night', runId: launch.runId };
    rewriteLaunched(own.launch.runId, { task });
    writeLaunch({ ...own.launch, task: { ...task, launch: launch.id, from: launch.branch, digest: '' } });
    const { run, runId } = own.launch;
    const branch = `ouroboros-task/night/${id}`;
    set(id, { state: 'running', stage: 'actor', run, runId, branch, iterations: 2, startedAt: Date.now() - 90_000 });
    return own;
  }
  function end(id, reason = null) {
    append({ type: 'iteration_started', n: ++n });
    set(id, { state: reason ? 'failed' : 'done', stage: null, needs: [], reason, n, endedAt: Date.now() });
    append({ type: 'iteration_ended', n, outcome: reason ? 'failed' : 'kept', did: id });
  }
  return { ...made, set, start, end };
}

/** Changes the journal's first line, and keeps `kept` of the others. */
function rewriteLaunched(runId, change, kept = Number.POSITIVE_INFINITY) {
  const path = journalPath(runId);
  const [first, ...rest] = readFileSync(path, 'utf8').trimEnd().split('\n');
  const lines = [JSON.stringify({ ...JSON.parse(first), ...change }), ...rest.slice(0, kept)];
  writeFileSync(path, `${lines.join('\n')}\n`);
}
