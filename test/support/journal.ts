import { createHash } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { journalPath } from '../../activities/store/journal.ts';
import { writeLaunch } from '../../activities/store/launch.ts';
import { runIdOf } from '../../activities/store/runs.ts';
import { defaultConfig } from '../../core/config/schema.ts';
import { FORMAT_VERSION } from '../../core/stored.ts';
import { CLAUDE, CODEX, tellRun } from './story.ts';

/**
 * Writes a made-up run into `OUROBOROS_HOME`, with no server and no agent: its launch and its journal.
 *
 * - `iterations` have finished. The first five hold a question, a reject, a limit wait and a false "done".
 * - `ending` is what follows them: `stopped`, `acting` (an actor's turn in flight), `waiting` (on a limit) or `paused`.
 * - Any `flow` but `ouroboros` has one agent and no branch.
 * - `commit(n, files)` may make a real commit of `{ path: content }` and give `{ from, commit }`.
 *
 * The last line is stamped `endsAt`. `append(...events)` adds more, stamped now unless they have an `at`.
 */
export function writeRun({
  checkout,
  name = 'night',
  flow = 'ouroboros',
  iterations = 5,
  ending = 'stopped',
  endsAt = Date.now(),
  base = madeUpHash(0),
  commit = (n, _files) => ({ from: madeUpHash(n - 1), commit: madeUpHash(n) }),
}) {
  if (!process.env.OUROBOROS_HOME) throw new Error('Set OUROBOROS_HOME to a scratch folder first.');
  const runId = runIdOf(checkout, name);
  const threeRoles = flow === 'ouroboros';
  const chains = threeRoles
    ? { actor: [CLAUDE, CODEX], critic: [CODEX, CLAUDE], scribe: [CLAUDE] }
    : { actor: [CLAUDE], critic: [], scribe: [] };
  const launched = {
    launch: 'k3f9a2',
    run: name,
    flow,
    checkout,
    repository: 'invoices',
    owner: 'user',
    host: 'laptop',
    branch: threeRoles ? `ouroboros/${name}` : null,
    base: threeRoles ? base : null,
    temporal: { address: '127.0.0.1:7233', namespace: 'default', workflowId: runId, uiUrl: 'http://127.0.0.1:8233' },
    chains,
    metricGoal: threeRoles ? 'min' : null,
  };
  // Told twice: the first time only to learn how long it lasts.
  const story = { launched, iterations, ending };
  const length = tellRun({ ...story, startsAt: 0, commit: () => ({}) }).at(-1).at;
  const lines = tellRun({ ...story, startsAt: endsAt - length, commit });

  const entries = (chain) => chain.map(({ account: _, ...agent }) => ({ ...agent, args: [], command: null }));
  const launch = {
    version: 1,
    runId,
    id: launched.launch,
    run: name,
    flow,
    startedAt: lines[0].at,
    workflowId: runId,
    cluster: null,
    origin: checkout,
    dir: checkout,
    branch: launched.branch,
    charterPath: threeRoles ? '.ouroboros/goal.md' : null,
    setupDue: false,
    fileConfig: defaultConfig(),
    ownerKey: null,
    config: defaultConfig(),
    chains: { actor: entries(chains.actor), critic: entries(chains.critic), scribe: entries(chains.scribe) },
    deadline: lines[0].stops.deadline,
  };
  writeLaunch(launch);
  const append = (...events) => appendLines(runId, events);
  rmSync(journalPath(runId), { force: true });
  appendLines(runId, lines);
  return { launch, append };
}

function appendLines(runId, events) {
  const lines = events.map((event) => `${JSON.stringify({ v: FORMAT_VERSION, at: Date.now(), ...event })}\n`);
  appendFileSync(journalPath(runId), lines.join(''));
}

function madeUpHash(n) {
  return createHash('sha1').update(String(n)).digest('hex');
}
