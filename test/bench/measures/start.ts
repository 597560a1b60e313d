import { instantAgent } from '../agents/instant.ts';
import { onBothBuilds, sideBySide } from '../builds.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { medianOf } from '../samples.ts';
import { makeSite } from '../site.ts';
import { figure } from '../table.ts';

export async function measure({ quick }) {
  return sideBySide(await onBothBuilds((home) => rowsOn(home, quick)));
}

async function rowsOn(home, quick) {
  const tries = quick ? 1 : 3;

  async function start({ down }) {
    const site = makeSite();
    const agent = instantAgent(site);
    const run = ouroborosOn(site, home, { config: { critic: 'rules', scribe: 'rules' } });
    if (down) await run.command('down');
    const began = Date.now();
    await run.command('run', '--max-iterations', '1');
    await run.stopped();
    return agent.turns()[0].start - began;
  }

  const beside = [`with no database yet ${figure(await start({ down: false }), 'ms')}`];
  const down = await medianOf(tries, () => start({ down: true }));
  const up = await medianOf(tries, () => start({ down: false }));
  return [
    { label: '`run` to the first agent, host down', value: down, unit: 'ms', atMost: 4000, beside },
    { label: '`run` to the first agent, host up', value: up, unit: 'ms', atMost: 1000 },
  ];
}
