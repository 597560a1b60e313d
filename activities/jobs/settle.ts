import { existsSync } from 'node:fs';
import type { Job, JobEnd } from '../../core/job.ts';
import { runningJobs } from '../../core/journal/facts/jobs.ts';
import { endOf } from '../../core/redact.ts';
import { oneLine } from '../../core/text.ts';
import { endTurn } from '../process/stop-turn.ts';
import { readTurn } from '../process/turn-folder.ts';
import { knownSecrets } from '../store/environment.ts';
import { listFolder, writeOnce } from '../store/files.ts';
import { type JobPaths, jobPaths, jobsFolder } from '../store/job-paths.ts';
import { note, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { ifWritable } from '../store/repair.ts';
import { readRefusals, removeFolder } from '../workspace/sandbox/turn.ts';
import { endOnDisk, lostEnd, readLog, readRecord, updateRecord } from './folder.ts';
import { keepOnlyOutputs } from './outputs.ts';

const LOG_KEPT = 3000;
/** Progress bars can fill most of what is read. */
const LOG_READ = 200_000;
const OUTPUTS_NAMED = 12;
const FOLDERS_KEPT = 50;

/** Journals the end of each job that has ended. Any process may call it, at any time. */
export async function settleJobs(launch: Launch): Promise<void> {
  for (const job of runningJobs(viewOf(launch))) {
    const paths = jobPaths(jobsFolder(launch.runId), job.id);
    const end = endOnDisk(job, paths) ?? missingEnd(launch, job, paths);
    if (end) await settle(launch, job, paths, end);
  }
}

/** A job is in the journal a moment before it has a supervisor, while the turn that asked for it is still open. */
function missingEnd(launch: Launch, { n }: Job, { process }: JobPaths): JobEnd | null {
  if (viewOf(launch).turn?.n === n || readTurn(process).kind !== 'absent') return null;
  return lostEnd('This machine has no trace of it, as when a run has moved to another worker.', 0);
}

async function settle(launch: Launch, { id, n }: Job, paths: JobPaths, how: JobEnd): Promise<void> {
  // What a dead supervisor has left running could still be writing.
  if (how.ending === 'lost' && existsSync(paths.process)) await endTurn(paths.process);
  const outputs = await keepOnlyOutputs(paths);
  const end: JobEnd = {
    ...how,
    log: endOf(readLog(paths, LOG_READ), LOG_KEPT, knownSecrets(launch.runId)),
    outputs: outputs.slice(0, OUTPUTS_NAMED).map((path) => oneLine(path, 120)),
    outputCount: outputs.length,
  };
  const temp = readRecord(paths)?.temp;
  if (temp) await removeFolder(temp).catch(() => {});
  const refusals = readRefusals(paths.process);
  // The next actor is told of the refusals since the last iteration began.
  const latest = viewOf(launch).iterations.at(-1)?.n ?? n;
  if (refusals.length > 0)
    note(launch, { type: 'sandbox_refused', n: latest, role: 'job', refusals }, `job/${id}/refused`);
  ifWritable(() => updateRecord(launch.runId, id, { end }));
  note(launch, { type: 'job_ended', id, end }, `job/${id}/ended`);
}

/** `reason` is a sentence for the next actor. */
export async function stopJob(launch: Launch, { id }: Pick<Job, 'id'>, reason: string): Promise<void> {
  await endProcesses(jobPaths(jobsFolder(launch.runId), id), reason);
  await settleJobs(launch);
}

/** Ends the processes of every job of a run. It needs neither the journal nor room on the disk. */
export async function endJobs({ runId }: Launch, reason: string): Promise<void> {
  const all = listFolder(jobsFolder(runId)).map((id) => jobPaths(jobsFolder(runId), id));
  const running = all.filter(({ process }) => readTurn(process).kind === 'running');
  await Promise.all(running.map((paths) => endProcesses(paths, reason)));
}

async function endProcesses(paths: JobPaths, reason: string): Promise<void> {
  ifWritable(() => writeOnce(paths.stopReason, reason));
  await endTurn(paths.process);
}

/** Removes the logs and outputs of all but the latest jobs. */
export async function removeOldJobs(launch: Launch): Promise<void> {
  const older = viewOf(launch).jobs.slice(0, 1 - FOLDERS_KEPT);
  for (const { id, end, toldIn } of older)
    if (end && toldIn !== null) await removeFolder(jobPaths(jobsFolder(launch.runId), id).root);
}
