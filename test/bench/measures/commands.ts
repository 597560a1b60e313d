import { execa } from 'execa';
import { instantAgent } from '../agents/instant.ts';
import { onBothBuilds, sideBySide } from '../builds.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { timeOf } from '../samples.ts';
import { makeSite } from '../site.ts';
import { figure } from '../table.ts';

export async function measure({ quick }) {
  return sideBySide(await onBothBuilds((home) => rowsOn(home, quick)));
}

async function rowsOn(home, quick) {
  const tries = quick ? 3 : 11;
  const site = makeSite();
  const agent = instantAgent(site);
  const run = ouroborosOn(site, home);
  await run.command('run', '--for', '10m');
  await run.when(() => agent.turns().length >= (quick ? 3 : 15));
  // The run stays live, and takes no CPU from the commands.
  agent.limit();
  await run.when(() => run.view().waiting?.reason === 'limit');

  const node = await timeOf(tries, () => execa(process.execPath, ['-e', '0'], { env: site.env, extendEnv: false }));
  const rows = [];
  for (const [words, atMost] of Object.entries({ '--help': 120, 'mem orient': 250, status: 400 })) {
    const value = await timeOf(tries, () => run.command(...words.split(' ')));
    rows.push({ label: `\`${words}\``, value, unit: 'ms', atMost, beside: [`Node alone ${figure(node, 'ms')}`] });
  }
  await run.stop();
  return rows;
}
