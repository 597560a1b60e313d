import { instantAgent } from './agents/instant.ts';
import { ouroborosOn } from './loops/ouroboros.ts';
import { cpuBetween, cpuOf } from './processes.ts';
import { median, overheads } from './samples.ts';
import { figure } from './table.ts';

const WARM_UP = 2;

/** Runs the three-role loop on a site, and gives a row of its overhead over `count` iterations, and the turns. */
export async function timeIterations(site, home, { count, pauseMs }) {
  const agent = instantAgent(site, pauseMs);
  const run = ouroborosOn(site, home);
  const total = WARM_UP + count + 1;
  await run.command('run', '--max-iterations', String(total));

  async function reading(iterations) {
    await run.when(() => agent.turns().length >= 3 * iterations);
    return { done: agent.turns().length / 3, cpu: cpuOf(home.state().pids) };
  }
  const [first, last] = [await reading(WARM_UP), await reading(total)];
  await run.stopped();
  expectKept(run, total);

  const cpu = cpuBetween(first.cpu, last.cpu, last.done - first.done);
  const beside = [`CPU: ${cpu.map(([name, ms]) => `${name} ${figure(ms, 'ms')}`).join(', ')}`];
  const turns = agent.turns();
  return { row: { value: median(overheads(turns).slice(WARM_UP)), unit: 'ms', beside }, turns };
}

/** A loop that is quick because it left out work has no figure. */
export function expectKept(run, total) {
  const kept = run.view().iterations.filter(({ outcome, record }) => outcome === 'kept' && record).length;
  if (kept !== total) throw new Error(`Only ${kept} of ${total} iterations were kept and recorded.`);
}
