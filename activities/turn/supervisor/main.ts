// The process that owns one turn, so that the turn outlives the worker. It may be started before its order is known.
import { randomBytes } from 'node:crypto';
import { mkdirSync, writeSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../../core/errors.ts';
import { writeClaim } from '../folder.ts';
import { identify } from '../identity.ts';
import type { Order } from '../spec.ts';
import { awakeClock } from './clock.ts';
import { clearUp, postDeputy } from './deputy.ts';
import { listenForInterruption } from './interruption.ts';
import { supervise } from './supervise.ts';

// Agents clear up their servers with `pkill node`.
process.title = 'ouroboros-turn';

const supervisor = identify(process.pid);
const marker = randomBytes(12).toString('hex');

// Only a deputy names a folder.
const [orphaned] = process.argv.slice(2);
if (orphaned) await clearUp(orphaned).finally(() => process.exit(0));

try {
  if (!supervisor) throw new Error('it cannot read the table of processes');
  // With no order, or half of one, the parent is done with this process or has died.
  const order = JSON.parse(await text(process.stdin)) as Order;
  // Before the claim: from then on, signals may come.
  const interruption = listenForInterruption();
  const startedAt = Date.now();
  mkdirSync(order.folder, { recursive: true, mode: 0o700 });
  const won = writeClaim(order.folder, { kind: 'supervised', startedAt, supervisor, marker });
  reply('the folder was claimed');
  const family = { supervisor, marker, members: [], session: null };
  if (won) postDeputy(order.folder);
  if (won) await supervise({ ...order, startedAt, family, clock: awakeClock(), interruption });
} catch (error) {
  reply(messageOf(error));
  process.exit(1);
}
process.exit(0);

function reply(message: string): void {
  try {
    writeSync(1, message);
  } catch {
    // The turn goes on without the process that asked for it.
  }
}
