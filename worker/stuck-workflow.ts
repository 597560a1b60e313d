import type { Client } from '@temporalio/client';
import { note, noteRecovery, viewOf } from '../activities/store/journal.ts';
import type { Launch } from '../activities/store/launch.ts';
import { commandLine } from '../core/shell.ts';
import { logFile } from './log.ts';

export const WORKFLOW_STEP = 'workflow';

/** One task is lost whenever a worker dies while it holds one. */
const FAILURES_TO_REPORT = 2;

/**
 * Reports a workflow whose tasks keep failing or timing out as a failing step, and says whether they do. No step runs
 * meanwhile, so nothing else would reach the journal.
 */
export async function noteStuckWorkflow(client: Client, launch: Launch): Promise<boolean> {
  const { raw } = await client.workflow.getHandle(launch.workflowId).describe();
  const failures = (raw.pendingWorkflowTask?.attempt ?? 1) - 1;
  if (failures < FAILURES_TO_REPORT) {
    noteRecovery(launch, WORKFLOW_STEP);
    return false;
  }
  const { fault } = viewOf(launch);
  const unnoted = failures - (fault?.step === WORKFLOW_STEP ? fault.count : 0);
  const stop = commandLine('ouroboros', 'stop', launch.run, '--now');
  const message = `The worker is too slow to choose the next step, or fails to. Unless the machine is overloaded, end the run with \`${stop}\` and start it again. See ${logFile('worker')}.`;
  for (let noted = 0; noted < Math.min(unnoted, FAILURES_TO_REPORT); noted++)
    note(launch, { type: 'fault', step: WORKFLOW_STEP, message });
  return true;
}
