import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** In a scripted agent: tells the test that it has got here, and waits until the test lets it go on. */
export async function waitAtGate(folder, gate) {
  writeFileSync(join(folder, `at-${gate}`), '');
  while (!existsSync(join(folder, `open-${gate}`))) {
    if (!existsSync(folder)) process.exit(1);
    await sleep(25);
  }
}
