import { UsageError } from '../../core/errors.ts';
import { stopHost } from '../../worker/host/state.ts';
import { say } from '../terminal/output.ts';

export async function down(): Promise<void> {
  if (process.env.OUROBOROS_ROLE) throw new UsageError('An agent may not stop the host. Run "down" in your own shell.');
  if (!(await stopHost())) return say('The host is not running.');
  say('The host is down. Live runs show as interrupted, and go on after "ouroboros up".');
}
