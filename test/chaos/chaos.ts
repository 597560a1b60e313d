import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { journalPath, readLines } from '../../activities/store/journal.ts';
import { scratchHome } from '../support/host.ts';
import { audit } from './audit.ts';
import { eventfulNight } from './cast.ts';
import { diceOf } from './dice.ts';
import { FAULTS, FREEZES_MS } from './faults.ts';

/** Each of these lines in a journal is followed by git or memory work of the loop's own. */
const BEFORE_OWN_WORK = ['iteration_started', 'turn_ended', 'work', 'checking', 'checked', 'judged', 'ruled'];
const PROGRESS = [...BEFORE_OWN_WORK, 'turn_started', 'iteration_ended'];
const PATIENCE_MS = 120_000;

/**
 * Three runs on one host, under faults, and then the audit. Call it inside a vitest test.
 * The seed fixes the faults and their order. Where exactly each one lands depends on the machine.
 * The host's logs and the journals are copied to the folder `evidence`, if one is given.
 */
export async function runChaos({ seed, faults, minutes = Infinity, evidence, log = (_line) => {} }) {
  const dice = diceOf(seed);
  const home = scratchHome();
  const runs = [0, 1, 2].map(() => eventfulNight({ home, offset: dice.between(0, 419) }));
  if (evidence) onTestFinished(() => keepEvidence(home, evidence));
  for (const run of runs) await run.ouroboros('run');

  const killed = new Set();
  const resumeMs = [];
  let count = 0;
  for (const deadline = Date.now() + minutes * 60_000; count < faults && Date.now() < deadline; ) {
    const { name, strike, timed, inTurn } = dice.pick(FAULTS);
    // Some faults do not wait for a run, and so can land in the recovery from the one before.
    const aim = dice.chance(0.3) ? null : inTurn || dice.chance(0.2) ? ['turn_started'] : BEFORE_OWN_WORK;
    const run = aim ? (await nextLine(runs, aim)).run : dice.pick(runs);
    await sleep(dice.between(0, aim === BEFORE_OWN_WORK ? 250 : 800));

    for (const { pid } of await strike({ home, run, runs, freezeMs: dice.pick(FREEZES_MS) })) killed.add(pid);
    const back = Date.now();
    const resumed = dice.chance(0.5) && timed ? nextLine([run], PROGRESS) : null;
    await Promise.all([resumed, home.state().running || run.ouroboros('up')]);
    if (resumed) resumeMs.push((await resumed).at - back);
    log(`${++count}/${faults} ${name}${resumed ? `, resumed in ${resumeMs.at(-1)} ms` : ''}`);
  }

  for (const run of runs) await nextLine([run], ['iteration_ended']);
  for (const run of runs) await run.ouroboros('stop');
  for (const run of runs) await run.stopped();
  const problems = await Promise.all(runs.map((run) => audit(run, killed)));
  return {
    version: 1,
    seed,
    faults: count,
    iterations: runs.reduce((sum, run) => sum + run.view().iterations.length, 0),
    problems: problems.flatMap((found, index) => found.map((problem) => `Run ${index + 1}: ${problem}`)),
    resumeMs,
    medianResumeMs: resumeMs.toSorted((a, b) => a - b)[Math.floor(resumeMs.length / 2)] ?? null,
  };
}

/** The next line of one of these types that any of the runs writes. */
async function nextLine(runs, types) {
  const readers = runs.map((run) => {
    const { runId } = run.launch();
    const read = (from) => run.home.inside(() => readLines(runId, from));
    return { run, read, offset: read(0).offset };
  });
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(15)) {
    for (const reader of readers) {
      const { lines, offset } = reader.read(reader.offset);
      const found = lines.find(({ type }) => types.includes(type));
      if (found) return { run: reader.run, at: found.at };
      reader.offset = offset;
    }
  }
  const last = readers[0].read(0).lines.slice(-8);
  throw new Error(`A run did not go on. Its journal ends:\n${last.map((line) => JSON.stringify(line)).join('\n')}`);
}

function keepEvidence(home, folder) {
  rmSync(folder, { recursive: true, force: true });
  cpSync(join(home.folder, 'logs'), folder, { recursive: true });
  for (const { runId } of home.launches()) {
    cpSync(
      home.inside(() => journalPath(runId)),
      join(folder, `${runId}.jsonl`),
    );
  }
}
