import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { readLines } from '../../activities/store/journal.ts';
import { MAX_TASKS } from '../../core/backlog/task.ts';
import { homeAt, scratchHome } from '../support/host.ts';
import { audit, auditJournal, journalOf } from './audit.ts';
import { eventfulBacklog, eventfulNight } from './cast.ts';
import { diceOf } from './dice.ts';
import { mountDisk } from './disk.ts';
import { keepEvidence } from './evidence.ts';
import { dealFaults, SPECIAL_FAULTS } from './faults.ts';
import { standstills } from './standstills.ts';

/** Each of these lines in a journal is followed by git or memory work of the loop's own. */
const BEFORE_OWN_WORK = ['iteration_started', 'turn_ended', 'work', 'checking', 'checked', 'judged', 'ruled'];
const PROGRESS = [...BEFORE_OWN_WORK, 'turn_started', 'iteration_ended'];
const PATIENCE_MS = 180_000;
/** Faults hold off for a run that has stood still this long, so that they are not why it stands still for a minute. */
const RESPITE_AFTER_MS = 15_000;

/**
 * Two runs and a backlog on one host, under faults, and then the audit. Call it inside a vitest test.
 * The seed fixes the faults and their order. Where exactly each one lands depends on the machine.
 * `mayMount`: this process has a mount namespace of its own. A problem that a journal shows is logged at once.
 * Evidence is copied below the folder `evidence`, then and at the end.
 */
export async function runChaos(options) {
  const { seed, faults, minutes = Infinity, special = SPECIAL_FAULTS, mayMount, evidence, log = () => {} } = options;
  const startedAt = Date.now();
  const dice = diceOf(seed);
  const scene = setUp(dice, mayMount ? mountDisk() : null, faults);
  const { runs, disk } = scene;
  const strikes = [];
  if (evidence) rmSync(evidence, { recursive: true, force: true });
  if (evidence) onTestFinished(() => keepEvidence(scene, strikes, join(evidence, 'end')));
  const told = new Set();
  function tellProblems() {
    const audits = runs.map((run) => auditJournal(run, strikes));
    const fresh = problemsOf(strikes, audits).filter((problem) => !told.has(problem) && told.add(problem));
    for (const problem of fresh) log(`PROBLEM: ${problem}`);
    if (evidence && fresh.length > 0) keepEvidence(scene, strikes, join(evidence, `after-fault-${strikes.length}`));
  }
  for (const run of runs) await (run.start ? run.start() : run.ouroboros('run'));

  const leftOut = special.filter(({ needsDisk }) => needsDisk && !disk);
  const dealt = special.filter((fault) => !leftOut.includes(fault));
  for (const fault of dealFaults(dice, dealt)) {
    if (strikes.length >= faults || Date.now() >= startedAt + minutes * 60_000) break;
    const strike = await deliver(fault, { ...scene, dice: diceOf(`${seed}/${strikes.length}`) }, tellProblems);
    const remark = strike.resumeMs === undefined ? strike.detail : `resumed in ${strike.resumeMs} ms`;
    log(`${strikes.push(strike)}/${faults} ${fault.name}${remark ? `, ${remark}` : ''}`);
    tellProblems();
  }

  await Promise.all(runs.map((run) => nextLine([run], ['iteration_ended']).then(() => run.ouroboros('stop'))));
  for (const run of runs) await run.stopped();
  const audits = await Promise.all(runs.map((run) => audit(run, strikes)));
  const names = strikes.map(({ name }) => name).sort();
  const resumeMs = strikes.flatMap((strike) => strike.resumeMs ?? []);
  return {
    version: 1,
    seed,
    faults: strikes.length,
    byKind: Object.fromEntries(names.map((name) => [name, names.filter((each) => each === name).length])),
    leftOut: leftOut.map(({ name }) => name),
    iterations: runs.reduce((sum, run) => sum + run.view().iterations.length, 0),
    durationMs: Date.now() - startedAt,
    problems: problemsOf(strikes, audits),
    resumeMs,
    medianResumeMs: resumeMs.toSorted((a, b) => a - b)[Math.floor(resumeMs.length / 2)] ?? null,
  };
}

function problemsOf(strikes, audits) {
  return [
    ...strikes.flatMap(({ problem }, index) => (problem ? `Fault ${index + 1}: ${problem}` : [])),
    ...audits.flatMap((found, index) => found.map((problem) => `Run ${index + 1}: ${problem}`)),
  ];
}

/** The home and the repositories are on the disk, if there is one. */
function setUp(dice, disk, faults) {
  const home = disk ? homeAt(join(disk.folder, 'home')) : scratchHome();
  if (disk) onTestFinished(home.end);
  const place = { home, within: disk?.folder };
  const runs = [
    ...[0, 1].map(() => eventfulNight({ ...place, offset: dice.between(0, 419) })),
    // It must not run out of tasks before the last fault.
    eventfulBacklog({ ...place, tasks: Math.min(100 + 10 * faults, MAX_TASKS) }),
  ];
  // A user's repository is on disk long before the night.
  disk?.flush();
  return { home, runs, disk };
}

/** Waits for the fault's moment, strikes, and starts the host again if that ended it. */
async function deliver({ name, strike, timed, inTurn, aimed }, scene, afterRespite) {
  const { home, dice } = scene;
  // Some faults do not wait for a run, and so can land in the recovery from the one before.
  const aim = !aimed && dice.chance(0.3) ? null : inTurn || dice.chance(0.2) ? ['turn_started'] : BEFORE_OWN_WORK;
  let run = dice.pick(scene.runs);
  // Before the strike, since a power cut takes the logs with it.
  for (; ; afterRespite()) {
    if (aim) ({ run } = await nextLine(withLiveTasks(scene.runs), aim));
    if (!(await giveRespite(withLiveTasks(scene.runs)))) break;
  }
  await sleep(dice.between(0, aim === BEFORE_OWN_WORK ? 250 : 800));

  const from = Date.now();
  const effect = await strike({ ...scene, runs: withLiveTasks(scene.runs), run });
  const to = Date.now();
  // A run that has no network has nothing to resume, and a task may have ended.
  const isTimed =
    timed &&
    dice.chance(0.5) &&
    !run.taskRuns &&
    !run.task &&
    !run.view().blocks.some(({ reason }) => reason === 'network');
  const [resumed] = await Promise.all([
    isTimed && nextLine([run], PROGRESS),
    home.state().running || run.ouroboros('up'),
  ]);
  const target = { run: scene.runs.findIndex(({ root }) => root === run.root) + 1, task: run.task };
  return { name, ...target, from, to, ...effect, ...(resumed && { resumeMs: resumed.at - to }) };
}

function withLiveTasks(runs) {
  return runs.flatMap((run) => [run, ...(run.taskRuns?.(({ state }) => state === 'running') ?? [])]);
}

/** Waits for each run that has stood still for long, and says whether there was one. */
async function giveRespite(runs) {
  let hasWaited = false;
  for (const run of runs) {
    const lasted = () => standstills(journalOf(run), RESPITE_AFTER_MS).find(({ open }) => open)?.ms;
    for (let ms = lasted(); ms; ms = lasted()) {
      if (ms > PATIENCE_MS) throw stuck(run);
      hasWaited = true;
      await sleep(250);
    }
  }
  return hasWaited;
}

/** The next line of one of these types that any of the runs writes. */
async function nextLine(runs, types) {
  const since = Date.now();
  const readers = runs.map((run) => ({ run, runId: run.launch().runId, offset: 0 }));
  for (; Date.now() < since + PATIENCE_MS; await sleep(15)) {
    for (const reader of readers) {
      const { lines, offset } = reader.run.home.inside(() => readLines(reader.runId, reader.offset));
      const found = lines.find(({ type, at }) => at >= since && types.includes(type));
      if (found) return { run: reader.run, at: found.at };
      reader.offset = offset;
    }
  }
  throw stuck(runs[0]);
}

function stuck(run) {
  const last = journalOf(run).slice(-8);
  return new Error(`A run did not go on. Its journal ends:\n${last.map((line) => JSON.stringify(line)).join('\n')}`);
}
