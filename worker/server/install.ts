import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listFolder } from '../../activities/store/files.ts';
import { ProcessLock } from '../../activities/store/lock.ts';
import { messageOf } from '../../core/errors.ts';
import type { Report } from '../host/plan.ts';
import { cachePath } from './kept-binary.ts';
import { findPrograms, runProgram } from './programs.ts';
import { downloadRelease, PINNED, pinnedRelease } from './release.ts';

/** One way to get the program into a scratch folder. It resolves with the program's path there. */
export interface Source {
  name: string;
  fetch: (scratch: string, report: Report) => Promise<string>;
}

export function cachedBinary(): string {
  return cachePath(`temporal-${PINNED.cliVersion}`, 'temporal');
}

/** Fills the cache from the first source that works. Of several commands at once, one installs and the rest wait. */
export async function installBinary(report: Report, sources: Source[] = [...condaSources(), RELEASE]): Promise<void> {
  const folder = dirname(cachedBinary());
  const lock = new ProcessLock(join(folder, 'lock'));
  mkdirSync(folder, { recursive: true });
  for (let waits = 0; !existsSync(cachedBinary()); waits++) {
    if (lock.isMine() || lock.tryTake()) return installFirst(sources, folder, report);
    if (waits === 0) report('Waiting for another command to install the Temporal server.');
    await sleep(200);
  }
}

/** conda-forge's build, through each of its installers that is on `PATH`. */
export function condaSources(): Source[] {
  const spec = `temporalio-cli==${PINNED.cliVersion}`;
  return ['micromamba', 'mamba', 'conda', 'pixi'].flatMap((tool) => {
    const [program] = findPrograms(tool);
    if (!program) return [];
    const fetch = async (scratch: string): Promise<string> => {
      const prefix = join(scratch, 'envs', 'temporalio-cli');
      const command =
        tool === 'pixi'
          ? ['global', 'install']
          : ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels'];
      const options = { cwd: scratch, env: { PIXI_HOME: scratch }, timeout: 20 * 60_000 };
      await runProgram(program, [...command, '--channel', 'conda-forge', spec], options);
      return join(prefix, 'bin', 'temporal');
    };
    return [{ name: `conda-forge, with ${tool}`, fetch }];
  });
}

const RELEASE: Source = {
  name: "Temporal's release",
  fetch: (scratch, report) => downloadRelease(pinnedRelease(), scratch, report),
};

async function installFirst(sources: Source[], folder: string, report: Report): Promise<void> {
  if (existsSync(cachedBinary())) return;
  const faults: string[] = [];
  for (const { name, fetch } of sources) {
    report(`Installing the Temporal server from ${name}. This happens once.`);
    try {
      renameSync(await fetch(mkdtempSync(join(folder, 'draft-')), report), cachedBinary());
      return;
    } catch (error) {
      // The lock does not reach another container that shares the cache. Its install removes this one's draft.
      if (existsSync(cachedBinary())) return;
      faults.push(`  ${name}: ${messageOf(error).trim().split('\n').at(-1)}`);
    } finally {
      // Also those that a killed install left.
      const leftovers = listFolder(folder).filter((entry) => entry.startsWith('draft-'));
      for (const name of leftovers) rmSync(join(folder, name), { recursive: true, force: true });
    }
  }
  const remedy = `Install Temporal's CLI ${PINNED.cliVersion} on your PATH, or set OUROBOROS_TEMPORAL_BIN to it.`;
  throw new Error(['The Temporal server could not be installed.', ...faults, remedy].join('\n'));
}
