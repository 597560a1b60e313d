import { findRun } from '../runs/find.ts';
import { printStatus } from './status.ts';

export async function top(name: string | undefined): Promise<void> {
  const run = await findRun(name);
  if (!process.stdout.isTTY || !process.stdin.isTTY || process.env.TERM === 'dumb') return printStatus(run);
  // With DEV=true, ink would load its debugger.
  delete process.env.DEV;
  await (await import('../top/monitor.ts')).monitor(run);
}
