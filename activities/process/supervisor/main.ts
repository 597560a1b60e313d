import { randomBytes } from 'node:crypto';
import { mkdirSync, writeSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../../core/errors.ts';
import { identify } from '../../store/process-identity.ts';
import { loadSandbox } from '../sandbox/sandboxed-turn.ts';
import { EXPECTS_SANDBOX, type Program, type TurnJob } from '../turn.ts';
import { writeOwner } from '../turn-folder.ts';
import { listenForInterruption } from './ending.ts';
import { reapOrphans, startOrphanReaper } from './orphan-reaper.ts';
import { supervise } from './supervise.ts';
import { awakeClock } from './timeouts.ts';

/**
 * Makes this process the supervisor of one turn, so that the turn outlives the worker. It may be started before its
 * job is known. Resolves with its exit code.
 */
export async function runSupervisor(programFor: (harness: string) => Program): Promise<number> {
  // Agents stop their servers with `pkill node`.
  process.title = 'ouroboros-turn';

  // Only the orphan reaper names a folder.
  const [orphaned] = process.argv.slice(2);
  try {
    await (orphaned ? reapOrphans(orphaned) : runJob(programFor));
    return 0;
  } catch (error) {
    reply(messageOf(error));
    return 1;
  }
}

async function runJob(programFor: (harness: string) => Program): Promise<void> {
  const supervisor = identify(process.pid);
  if (!supervisor) throw new Error('it cannot read the table of processes');
  const marker = randomBytes(12).toString('hex');
  // A failure is reported by the turn that needs it.
  if (process.env[EXPECTS_SANDBOX]) loadSandbox().catch(() => {});
  // Empty or partial input means that the parent no longer needs this process, or has died.
  const job = JSON.parse(await text(process.stdin)) as TurnJob;
  // Signals may come as soon as the folder has an owner.
  const interruption = listenForInterruption();
  const startedAt = Date.now();
  mkdirSync(job.folder, { recursive: true, mode: 0o700 });
  const won = writeOwner(job.folder, { kind: 'supervised', startedAt, supervisor, marker });
  reply('the folder has an owner');
  if (!won) return;
  startOrphanReaper(job.folder);
  const tree = { supervisor, marker, members: [], session: null };
  await supervise({ ...job, startedAt, tree, clock: awakeClock(), interruption }, programFor);
}

function reply(message: string): void {
  try {
    writeSync(1, message);
  } catch {
    // The turn goes on without the process that asked for it.
  }
}
