import { messagesAt } from '../../activities/launch/findings.ts';
import type { RunFlags } from '../../activities/launch/flags.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import { plural } from '../../core/text.ts';
import { doctorJson } from '../doctor/json.ts';
import { describeMachine } from '../doctor/machine.ts';
import { inOrder, printFindings } from '../doctor/text.ts';
import { examineWithServer } from '../launch/check-server.ts';
import { say, sayJson } from '../terminal/output.ts';

export async function doctor(goal: string | undefined, flags: RunFlags & { json?: boolean }): Promise<void> {
  const env = ownEnvironment();
  const examination = await examineWithServer(process.cwd(), goal, flags, env);
  const findings = inOrder([...examination.findings, ...(await describeMachine(examination, env))]);
  const faults = messagesAt('fault', findings).length;
  if (faults > 0) process.exitCode = 1;
  if (flags.json) return sayJson(doctorJson(examination, findings));
  printFindings(findings);
  say(faults > 0 ? `\n${plural(faults, 'fault')} to mend before a run.` : '\nReady to run.');
}
