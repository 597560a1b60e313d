// The first command of every job. It copies the checkout, and then writes the manifest for which the host is waiting.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { listFolder, writeJson } from '../store/files.ts';
import { copyCheckout } from './copy-checkout.ts';

/** File times advance in ticks. A file that the job changed within the tick of its copy would pass for unchanged. */
const TICK_MS = 20;

const [dir = '', tree = '', manifest = ''] = process.argv.slice(2);
try {
  const copied = await copyCheckout(dir, tree);
  await sleep(TICK_MS);
  writeJson(manifest, copied, { durable: true });
  console.error('ouroboros: the checkout is copied, and the command starts.');
} catch (error) {
  console.error(`ouroboros: the checkout could not be copied: ${messageOf(error)}`);
  for (const name of listFolder(tree)) rmSync(join(tree, name), { recursive: true, force: true });
  process.exitCode = 1;
}
