import { setTimeout as sleep } from 'node:timers/promises';
import { ROLES } from '../../../core/chain.ts';
import { scratchHome } from '../../support/host.ts';
import { instantAgent } from '../agents/instant.ts';
import { expectKept } from '../iterations.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { memoryOf } from '../processes.ts';
import { median, overheads } from '../samples.ts';
import { makeSite } from '../site.ts';
import { figure } from '../table.ts';

export async function measure({ quick }) {
  const [early, late, reach] = quick ? [4, 10, 2] : [20, 2000, 10];
  const total = late + reach + 1;
  const home = scratchHome();
  const site = makeSite();
  const agent = instantAgent(site);
  const run = ouroborosOn(site, home);
  await run.command('run', '--max-iterations', String(total));

  const memory = [];
  await run.when(() => home.state().workerReady);
  const { worker } = home.state().pids;
  for (let n = 0; n < total; await sleep(500)) {
    await run.when(() => agent.turns().length > 3 * n);
    n = Math.floor(agent.turns().length / 3);
    // This throws if the worker was replaced, which would hide any growth.
    memory.push({ n, value: memoryOf(worker).rss });
  }
  await run.stopped();
  expectKept(run, total);

  function growth(what, unit, samples) {
    const around = (middle) => samples.filter(({ n }) => Math.abs(n - middle) <= reach).map(({ value }) => value);
    const [before, after] = [early, late].map((middle) => median(around(middle)));
    const label = `Iteration ${late.toLocaleString('en-US')} against ${early}: ${what}`;
    const beside = [`${figure(before, unit)}, then ${figure(after, unit)}`];
    return { label, value: after / before, unit: 'x', atMost: 1.25, beside };
  }
  const turns = agent.turns();
  const numbered = (values) => values.map((value, at) => ({ n: at + 1, value }));
  const sizes = (role) => turns.filter((turn) => turn.role === role).map(({ bytes }) => bytes);
  return [
    growth('overhead', 'ms', numbered(overheads(turns))),
    ...ROLES.map((role) => growth(`${role}'s prompt`, 'bytes', numbered(sizes(role)))),
    growth("worker's RSS", 'MB', memory),
  ];
}
