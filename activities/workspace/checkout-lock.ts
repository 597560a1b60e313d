import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { commandLine } from '../../core/shell.ts';
import { printable } from '../../core/text.ts';
import { readText } from '../store/files.ts';
import { homeFolder, homePath } from '../store/home.ts';
import type { Launch } from '../store/launch.ts';
import { FileLock, processSchema } from '../store/lock.ts';
import { isRunning, ownIdentity } from '../store/process-identity.ts';
import { parseStored } from '../store/stored-file.ts';
import { gitDirOf } from './git/git-folder.ts';

const holderSchema = z.object({
  home: z.string(),
  runId: z.string(),
  id: z.string(),
  run: z.string(),
  dir: z.string(),
  /** A copy of the repository has the lock's files too, but another inode. */
  inode: z.string(),
  launcher: z.nullable(processSchema),
});
type Holder = z.infer<typeof holderSchema>;

/** By run, the launch and folder for which this process has taken the lock. */
const held = new Map<string, string>();

/**
 * The home's locks go by path, so they miss a checkout that was renamed, and a run of another home. This one is in
 * the checkout's git folder. For a folder that is no checkout it is in the home, under the folder's inode.
 */
export class CheckoutLock {
  private readonly dir: string;

  constructor(dir: string) {
    this.dir = dir;
  }

  /** Says which run is live here under another path or home, and how to end it. */
  obstacle(): string | null {
    const holder = this.open()?.lock.holder();
    return holder ? this.describe(holder) : null;
  }

  /** Returns the `obstacle`, if there is one. With `launching`, the lock holds for as long as this process runs. */
  take({ runId, id, run }: Pick<Launch, 'runId' | 'id' | 'run'>, { launching = false } = {}): string | null {
    const opened = this.open();
    if (!opened) return null;
    const { lock, inode } = opened;
    const launcher = launching ? ownIdentity() : null;
    const holder = lock.take({ home: ownHome(), runId, id, run, dir: this.dir, inode, launcher });
    return holder && this.describe(holder);
  }

  private open(): { lock: FileLock<Holder>; inode: string } | null {
    const stat = statSync(this.dir, { bigint: true, throwIfNoEntry: false });
    if (!stat) return null;
    const inode = String(stat.ino);
    const folder = folderInGit(this.dir) ?? homePath('locks', `${stat.dev}-${inode}-${stat.birthtimeNs}`);
    const isInTheWay = (holder: Holder): boolean =>
      holder.inode === inode && (holder.home !== ownHome() || holder.dir !== this.dir) && isLive(holder);
    return { lock: new FileLock(folder, holderSchema, isInTheWay), inode };
  }

  private describe({ home, runId, run, dir }: Holder): string {
    const isOwnHome = home === ownHome();
    const stop = `${isOwnHome ? '' : `OUROBOROS_HOME=${commandLine(home)} `}${commandLine('ouroboros', 'stop', runId, '--now')}`;
    const where = [!isOwnHome && `from the home ${home}`, dir !== this.dir && `under its earlier path ${dir}`];
    return printable(
      `The run "${run}" is already live in this folder, ${where.filter(Boolean).join(' and ')}. End it with \`${stop}\`.`,
    );
  }
}

/** Before a turn. The launch may lack the lock: it has moved, a power cut took the file, or an older release began it. */
export function holdCheckout(launch: Launch): void {
  const key = `${launch.id} ${launch.dir}`;
  if (held.get(launch.runId) === key) return;
  const obstacle = new CheckoutLock(launch.dir).take(launch);
  if (obstacle) throw new Error(obstacle);
  held.set(launch.runId, key);
}

function folderInGit(dir: string): string | null {
  try {
    accessSync(gitDirOf(dir), constants.W_OK);
    return join(gitDirOf(dir), 'ouroboros-lock');
  } catch {
    // A loop that makes no commits needs no repository, nor the right to write in one.
    return null;
  }
}

function ownHome(): string {
  return realpathSync(homeFolder());
}

/** A run's saved environment is removed when it stops. */
function isLive({ home, runId, id, dir, launcher }: Holder): boolean {
  if (launcher && isRunning(launcher)) return true;
  const folder = join(home, 'runs', runId);
  if (!existsSync(join(folder, 'environment.json'))) return false;
  try {
    // Not `readStored`, which would repair another home's file.
    const file = join(folder, 'launch.json');
    const launch = parseStored(file, readText(file) ?? '', z.object({ id: z.string(), dir: z.string() }));
    return launch.id === id && launch.dir === dir;
  } catch {
    // It is damaged or of a newer release, and its run has not stopped.
    return true;
  }
}
