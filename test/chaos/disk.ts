import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readlinkSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { identify } from '../../activities/store/process-identity.ts';
import { commandLine } from '../../core/shell.ts';
import { commitJournal, copyMounted, format, mount } from '../support/ext4-image.ts';
import { killAll } from '../support/outage.ts';
import { scratchFolder, until } from '../support/scratch.ts';

const sh = (line) => execFileSync('sh', ['-ec', line], { stdio: 'pipe' });

/** A mounted ext4 image, or `null` if this machine cannot mount one. Call it only in a private mount namespace. */
export function mountDisk() {
  const scratch = scratchFolder();
  const [folder, image, copy] = ['disk', 'image', 'copy'].map((name) => join(scratch, name));
  onTestFinished(() => void spawnSync('umount', ['--lazy', scratch]));
  try {
    // In memory, or the first flush after each cut would have to write the whole copy to the real disk.
    sh(commandLine('mount', '-t', 'tmpfs', 'ouroboros-chaos', scratch));
    mkdirSync(folder);
    sh(`${format(image)}; ${mount(image, folder)}`);
  } catch {
    return null;
  }

  /** Leaves the disk with what had reached it. Whatever still works on it is killed first, and is returned. */
  async function cutPower({ afterJournalCommit }) {
    const killed = [];
    for (let left = processesIn(folder); left.length > 0; left = processesIn(folder)) {
      killed.push(...(await killAll(left)));
    }
    if (afterJournalCommit) sh(commitJournal(folder));
    sh(copyMounted(image, copy));
    await until(() => spawnSync('umount', [folder]).status === 0);
    renameSync(copy, image);
    sh(mount(image, folder));
    return killed;
  }

  return { folder, cutPower, flush: () => execFileSync('sync', ['-f', folder]) };
}

/** Such as a git whose worker was killed a moment before. */
function processesIn(folder) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      return (/^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(folder) && identify(Number(pid))) || [];
    } catch {
      return [];
    }
  });
}
