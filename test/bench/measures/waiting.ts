import { setTimeout as sleep } from 'node:timers/promises';
import { scratchHome } from '../../support/host.ts';
import { instantAgent } from '../agents/instant.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { cpuBetween, cpuOf, memoryOf } from '../processes.ts';
import { median, sum } from '../samples.ts';
import { makeSite } from '../site.ts';
import { figure } from '../table.ts';

export async function measure({ quick }) {
  const seconds = quick ? 3 : 60;
  const home = scratchHome();
  const site = makeSite();
  const agent = instantAgent(site);
  const run = ouroborosOn(site, home);
  const waiting = () => run.view().waiting?.reason === 'limit';
  await run.command('run', '--for', '2h');
  await run.when(() => agent.turns().length >= (quick ? 3 : 15));
  agent.limit();
  await run.when(waiting);

  // In the first minute V8 collects what the iterations left. The second is like the hours that follow.
  const { pids } = home.state();
  const [fellIdle, atFirst] = [performance.now(), cpuOf(pids)];
  await sleep(seconds * 1000);
  const [began, before] = [performance.now(), cpuOf(pids)];
  const settling = sum(cpuBetween(atFirst, before, (began - fellIdle) / 100).map(([, share]) => share));
  const samples = [];
  while (samples.length < seconds) {
    await sleep(1000);
    samples.push(Object.entries(pids).map(([name, pid]) => ({ name, ...memoryOf(pid) })));
  }
  const shares = cpuBetween(before, cpuOf(pids), (performance.now() - began) / 100);
  if (!waiting()) throw new Error('The run did not go on waiting.');

  const total = (kind) => median(samples.map((parts) => sum(parts.map((part) => part[kind]))));
  const parts = samples.at(-1).map(({ name, rss }) => `${name} ${figure(rss, 'MB')}`);
  return [
    {
      label: 'Host in a limit wait: RSS',
      value: total('rss'),
      unit: 'MB',
      atMost: 400,
      beside: [`PSS ${figure(total('pss'), 'MB')}`, parts.join(', ')],
    },
    {
      label: 'Host in a limit wait: share of a core',
      value: sum(shares.map(([, share]) => share)),
      unit: '%',
      atMost: 1,
      beside: [
        shares.map(([name, share]) => `${name} ${figure(share, '%')}`).join(', '),
        `in the first minute ${figure(settling, '%')}`,
      ],
    },
  ];
}
