import { benchmarkPool } from '../pool.ts';
import { figure } from '../table.ts';

export async function measure({ quick }) {
  const pool = await benchmarkPool(quick ? { runs: 2, iterations: 1 } : {});
  const { runs, pushedIterations, expectedIterations } = pool;
  if (pushedIterations !== expectedIterations)
    throw new Error(`${pushedIterations} iterations were pushed, and ${expectedIterations} were expected.`);
  const beside = [
    `all live in ${figure(pool.secondsUntilAllLive, 's')}`,
    `${pool.repeatedTurns} turns repeated, ${pool.takeovers} takeovers`,
    `\`list\` ${figure(pool.listMs, 'ms')}`,
    `peak RSS: workers ${pool.workerPeakMb.join(' and ')} MiB, server ${pool.serverPeakMb} MiB`,
  ];
  return [
    {
      label: `${runs} runs at once on two pool workers`,
      value: pool.iterationsPerMinute,
      unit: 'iterations a minute',
      beside,
    },
  ];
}
