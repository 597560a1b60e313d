import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { findMembers } from '../../../activities/process/process-tree.ts';
import { readHeartbeat, readOwner, readTurn } from '../../../activities/process/turn-folder.ts';
import { identify, livenessOf } from '../../../activities/store/process-identity.ts';
import { ended, test, waitFor } from './fixture.ts';

const ps = vi.hoisted(() => ({ fails: false }));
vi.mock('node:child_process', async (original) => {
  const real = await original();
  const execFileSync = (file, ...rest) => real.execFileSync(ps.fails && file === '/bin/ps' ? 'false' : file, ...rest);
  return { ...real, execFileSync };
});

/** Takes the path of macOS, with a `ps` that fails. */
function breakPs() {
  const { platform } = process;
  const mend = () => {
    ps.fails = false;
    Object.defineProperty(process, 'platform', { value: platform });
  };
  onTestFinished(mend);
  ps.fails = true;
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  return mend;
}

test('while ps fails, a turn is still running and keeps its processes, and one that is gone is gone', async ({
  site,
}) => {
  const folder = await site.start(`${waitFor('go')}; echo Done.`);
  const [agent] = await vi.waitUntil(() => readHeartbeat(folder)?.processes, { timeout: 60_000 });
  const gone = { ...identify(process.pid), pid: spawnSync('true').pid };

  const mend = breakPs();
  expect(readTurn(folder).kind).toBe('running');
  expect(findMembers({ ...readOwner(folder), members: [agent, gone], session: null })).toEqual([agent]);
  expect([livenessOf(agent), livenessOf(gone)]).toEqual(['hidden', 'gone']);
  mend();

  writeFileSync(join(site.cwd, 'go'), 'go');
  expect((await ended(folder)).result.outcome).toMatchObject({ kind: 'ok', text: 'Done.' });
});
