import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchHome } from '../../support/host.ts';
import { git } from '../../support/scratch.ts';
import { instantAgent } from '../agents/instant.ts';
import { expectKept } from '../iterations.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { medianOf } from '../samples.ts';
import { makeSite } from '../site.ts';
import { figure } from '../table.ts';

export async function measure({ quick }) {
  const changes = quick ? 3 : 30;
  const site = makeSite();
  instantAgent(site, 0);
  const run = ouroborosOn(site, scratchHome(), { config: { critic: 'rules', scribe: 'rules' } });
  await run.command('run', '--max-iterations', String(changes));
  await run.when(() => run.view()?.stopped, 600_000);
  expectKept(run, changes);
  await run.command('down');
  git(site.root, 'switch', '-q', 'main');

  /** The base moves first, so that every commit is made again. */
  async function timeLanding() {
    git(site.root, 'commit', '--allow-empty', '-qm', 'Move on');
    const began = performance.now();
    const { commits } = JSON.parse((await run.command('land', '--json')).stdout);
    if (commits.length !== changes) throw new Error(`Only ${commits.length} of ${changes} changes landed.`);
    return performance.now() - began;
  }
  const value = await medianOf(3, timeLanding);
  writeFileSync(join(site.root, '.git/hooks/pre-commit'), '#!/bin/sh\n', { mode: 0o755 });
  const beside = [`with an empty pre-commit hook ${figure(await medianOf(3, timeLanding), 'ms')}`];
  return [{ label: `\`land\` of ${changes} changes`, value, unit: 'ms', atMost: 5000, beside }];
}
