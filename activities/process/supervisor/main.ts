import { randomBytes } from 'node:crypto';
import { mkdirSync, writeSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../../core/errors.ts';
import { identify } from '../../store/process-identity.ts';
import type { Order, Program } from '../turn.ts';
import { writeOwner } from '../turn-folder.ts';
import { listenForInterruption } from './ending.ts';
import { reapOrphans, startOrphanReaper } from './orphan-reaper.ts';
import { supervise } from './supervise.ts';
import { awakeClock } from './timeouts.ts';

/**
 * Makes this process the supervisor of one turn, so that the turn outlives the worker. It may be started before its
 * order is known. Resolves with its exit code.
 */
export async function runSupervisor(programFor: (harness: string) => Program): Promise<number> {
  // Agents stop their servers with `pkill node`.
  process.title = 'ouroboros-turn';

  // Only the orphan reaper names a folder.
  const [orphaned] = process.argv.slice(2);
  try {
    await (orphaned ? reapOrphans(orphaned) : takeOrder(programFor));
    return 0;
  } catch (error) {
    reply(messageOf(error));
    return 1;
  }
}

async function takeOrder(programFor: (harness: string) => Program): Promise<void> {
  const supervisor = identify(process.pid);
  if (!supervisor) throw new Error('it cannot read the table of processes');
  const marker = randomBytes(12).toString('hex');
  // With no order, or half of one, the parent is done with this process or has died.
  const order = JSON.parse(await text(process.stdin)) as Order;
  // Signals may come as soon as the folder has an owner.
  const interruption = listenForInterruption();
  const startedAt = Date.now();
  mkdirSync(order.folder, { recursive: true, mode: 0o700 });
  const won = writeOwner(order.folder, { kind: 'supervised', startedAt, supervisor, marker });
  reply('the folder has an owner');
  if (!won) return;
  startOrphanReaper(order.folder);
  const tree = { supervisor, marker, members: [], session: null };
  await supervise({ ...order, startedAt, tree, clock: awakeClock(), interruption }, programFor);
}

function reply(message: string): void {
  try {
    writeSync(1, message);
  } catch {
    // The turn goes on without the process that asked for it.
  }
}
