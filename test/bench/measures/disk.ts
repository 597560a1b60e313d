import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { instantAgent } from '../agents/instant.ts';
import { homeOn, onBothBuilds } from '../builds.ts';
import { expectKept } from '../iterations.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { makeSite } from '../site.ts';

export async function measure({ quick }) {
  const iterations = quick ? 3 : 20;
  const perIteration = async (folder) => {
    const { stdout } = await execa('du', ['--summarize', '--block-size=1', folder]);
    return Number.parseInt(stdout, 10) / 1000 / iterations;
  };
  const [now, released] = await onBothBuilds(async (home) => perIteration((await play(home, iterations)).folder));

  const home = await homeOn('now');
  const { run, folder } = await play(home, iterations, { retention: '1s' });
  // The next round of removals is an hour away, unless a new worker starts.
  home.kill(['worker']);
  await run.when(() => readdirSync(join(folder, 'turns')).length === 0);
  return [
    { label: "An iteration's files in the home", value: now, unit: 'kB', others: { released } },
    { label: 'The same, after `retention`', value: await perIteration(folder), unit: 'kB' },
  ];
}

async function play(home, iterations, config = {}) {
  const site = makeSite();
  instantAgent(site);
  const run = ouroborosOn(site, home, { config: { checks: ['true'], ...config } });
  await run.command('run', '--max-iterations', String(iterations));
  await run.stopped();
  expectKept(run, iterations);
  return { run, folder: join(home.folder, 'runs', home.launches()[0].runId) };
}
