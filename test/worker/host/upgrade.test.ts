import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratchHome } from '../../support/host.ts';
import { until } from '../../support/scratch.ts';
import { expectWorkerServes, installPackage, openWorkflow, up } from '../support.ts';

test('the host outlives its package, gives way to a newer build, and not to an older one', async () => {
  const home = scratchHome({}, "it's 100% home");
  const shim = join(home.folder, 'bin/ouroboros');
  const shimRuns = (id) => existsSync(shim) && readFileSync(shim, 'utf8').includes(`builds/${id}/`);
  const installed = installPackage({ id: 'nine', version: '1.9.0' });
  await up(home, installed);
  const handle = await openWorkflow(home, await home.client());
  await until(() => shimRuns('nine'));
  const first = home.state().pids;

  rmSync(installed.folder, { recursive: true });
  home.kill(['worker']);
  await until(() => home.state().workerReady && home.state().pids.worker !== first.worker);
  await expectWorkerServes(home, await home.client());
  expect((await execa(shim, ['up'])).stdout).toContain(home.state().cluster.address);

  await up(home, installPackage({ id: 'eight', version: '1.8.0' }));
  expect(home.state().pids.host).toBe(first.host);

  const { stdout } = await up(home, installPackage({ id: 'ten', version: '1.10.0' }));
  expect(stdout).toContain('Restarting the host on this build of Ouroboros 1.10.0');
  expect(home.state().pids.host).not.toBe(first.host);
  const kept = (await home.client()).workflow.getHandle(handle.workflowId);
  expect((await kept.describe()).status.name).toBe('RUNNING');
  await until(() => shimRuns('ten'));
});
