import { expect } from 'vitest';
import { identify } from '../../../activities/store/process-identity.ts';

/** A config in which only the actor is an agent. */
export const ACTOR_ONLY = { critic: 'rules', scribe: 'rules' };

/** A first try writes half of its work and waits at the gate `half`. A later one finishes at once. */
export const HALF_WAY = {
  actor: async ({ again, write, gate }) => {
    write('half.txt', 'Half of it.\n');
    if (again === 0) await gate('half');
  },
};

export async function launchTo(gate, run) {
  await run.ouroboros('run', '--max-iterations', '1');
  await run.reached(gate);
}

export function livingAgents(run) {
  return run.calls().filter(({ pid }) => identify(pid));
}

/** How each try of the iteration ended. */
export function endings(run, n = 1) {
  return run.view().iterations[n - 1].turns.map(({ end }) => end?.ending);
}

/** The files in the commits of one step, such as `work` or `person`. */
export function committedBy(run, step) {
  const log = run.git('log', 'ouroboros/run', '--format=', '--name-only', `--grep=^Ouroboros-Step: ${step}$`);
  return log.split('\n').filter(Boolean).sort();
}

/** Resolves once the run has stopped, having checked that it paid for `turns` turns and left no agent. */
export async function finished(run, turns) {
  const report = await run.stopped();
  expect(run.calls()).toHaveLength(turns);
  expect(livingAgents(run)).toEqual([]);
  return report;
}
