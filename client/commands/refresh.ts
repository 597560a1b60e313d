import { sendControl } from '../runs/control.ts';
import { findRun } from '../runs/find.ts';
import { refuseAgents } from '../runs/guard.ts';
import { say } from '../terminal/output.ts';

export async function refresh(name: string | undefined): Promise<void> {
  refuseAgents('refresh');
  const run = await findRun(name);
  await sendControl(run, { kind: 'refresh' });
  say(`"${(await run.read()).view.run}" has forgotten its blocks, and tries its preferred agents again.`);
}
