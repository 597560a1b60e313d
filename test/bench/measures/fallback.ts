import { scratchHome } from '../../support/host.ts';
import { instantAgent } from '../agents/instant.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { medianOf } from '../samples.ts';
import { makeSite } from '../site.ts';

export async function measure({ quick }) {
  const home = scratchHome();
  const value = await medianOf(quick ? 1 : 5, async () => {
    const site = makeSite();
    const agent = instantAgent(site);
    agent.limit();
    const actor = { fallback: [{ harness: 'command', command: [agent.program, '--fallback'] }] };
    const run = ouroborosOn(site, home, { config: { critic: 'rules', scribe: 'rules', roles: { actor } } });
    await run.command('run', '--max-iterations', '1');
    await run.stopped();
    const [limited, fallback] = agent.turns();
    if (limited.role !== 'limited' || fallback?.role !== 'actor') throw new Error('The fallback did not take over.');
    return fallback.start - limited.end;
  });
  return [{ label: 'A limit reported, to the fallback running', value, unit: 'ms', atMost: 1000 }];
}
