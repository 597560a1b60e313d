import { join } from 'node:path';
import { scratchHome } from '../../support/host.ts';
import { writeFiles } from '../../support/scratch.ts';
import { instantAgent, PAUSE_MS } from '../agents/instant.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { handoffs, median } from '../samples.ts';
import { makeSite } from '../site.ts';
import { figure } from '../table.ts';

const WARM_UP = 3;

/** The hand-off holds all that the sandbox adds: taking it down after one turn, and putting it up for the next. */
export async function measure({ quick }) {
  const home = scratchHome();
  const rounds = WARM_UP + (quick ? 4 : 22);
  const rows = [];
  for (const [label, pauseMs] of [
    [`Added by the sandbox to a turn of ${PAUSE_MS} ms`, PAUSE_MS],
    ['Added by the sandbox to an instant turn', 0],
  ]) {
    const [off, on] = [await handoff(home, rounds, pauseMs, false), await handoff(home, rounds, pauseMs, true)];
    const beside = [`hand-off ${figure(off, 'ms')} without, ${figure(on, 'ms')} with`];
    rows.push({ label, value: on - off, unit: 'ms', atMost: 150, beside });
  }
  return rows;
}

async function handoff(home, rounds, pauseMs, enabled) {
  const site = makeSite();
  writeFiles(site.env.HOME, { '.ssh/id_ed25519': '', '.aws/credentials': '', '.claude/settings.json': '{}' });
  const agent = instantAgent(site, pauseMs);
  const run = ouroborosOn(site, home, { config: { sandbox: { enabled, write: [join(site.folder, 'stamps')] } } });
  const flags = ['--detach', '--max-iterations', String(rounds)];
  await run.command('exec', '-f', 'ralph_loop', '-a', 'claude', ...flags, 'Move the work on.');
  await run.when(() => agent.turns().length >= rounds);
  await run.stopped();
  if (Boolean(run.view().sandbox) !== enabled) throw new Error('The run did not take the setting.');
  return median(handoffs(agent.turns().slice(WARM_UP)));
}
