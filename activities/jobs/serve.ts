import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, messageOf, UsageError } from '../../core/errors.ts';
import { jobWords } from '../../core/journal/facts/jobs.ts';
import type { TurnView } from '../../core/journal/view.ts';
import { readPlainFile } from '../process/sandbox/harness-home.ts';
import { digest } from '../store/digest.ts';
import { listFolder, writeJson } from '../store/files.ts';
import { requestPaths, requestsFolder } from '../store/job-paths.ts';
import { note, viewOf } from '../store/journal.ts';
import { type Launch, turnFolder } from '../store/launch.ts';
import { latestNamed, updateRecord } from './folder.ts';
import { type JobAnswer, type JobRequest, REQUEST_FILE, requestSchema } from './request.ts';
import { settleJobs, stopJob } from './settle.ts';
import { startJob } from './start.ts';

const POLL_MS = 200;
/** A flood of requests must not hold up the end of the turn. */
const REQUESTS_PER_PASS = 8;

/** Answers the job requests of an actor's turn until `ended` settles. No copy of the checkout is still being made then. */
export async function serveJobRequests(
  launch: Launch,
  turn: TurnView,
  ended: Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  if (turn.role !== 'actor') return void (await ended);
  const { root, pending, taken, answers } = requestPaths(requestsFolder(turnFolder(launch, turn.id)));
  const over = ended.then(() => true);
  for (let isOver = false; !isOver; ) {
    isOver = await Promise.race([over, sleep(POLL_MS, false, { ref: false })]);
    if (!existsSync(root)) continue;
    for (const id of requestsIn(pending)) take(join(pending, id), taken, id);
    // One that a crashed worker took is still here, and each request is safe to repeat.
    for (const id of requestsIn(taken)) {
      const request = readRequest(join(taken, id));
      if (!existsSync(join(answers, id))) writeJson(join(answers, id), await answer(launch, turn, id, request, signal));
      rmSync(join(taken, id), { recursive: true, force: true });
    }
  }
}

function requestsIn(folder: string): string[] {
  return listFolder(folder)
    .filter((name) => REQUEST_FILE.test(name))
    .slice(0, REQUESTS_PER_PASS);
}

/** Once it is out of the agent's reach, it cannot be changed or withdrawn. */
function take(file: string, folder: string, id: string): void {
  mkdirSync(folder, { recursive: true });
  try {
    renameSync(file, join(folder, id));
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'EACCES')) throw error;
  }
}

function readRequest(file: string): JobRequest | null {
  try {
    return requestSchema.parse(JSON.parse(readPlainFile(file)));
  } catch {
    return null;
  }
}

async function answer(
  launch: Launch,
  turn: TurnView,
  id: string,
  request: JobRequest | null,
  signal: AbortSignal,
): Promise<JobAnswer> {
  try {
    if (!request) throw new UsageError('The request could not be read. Use "ouroboros job".');
    await settleJobs(launch);
    if (request.action !== 'start') return { exitCode: 0, text: await stopOrAwait(launch, request) };
    return await startJob(launch, turn, `${request.name}-${digest(`${turn.id}/${id}`, 6)}`, request, signal);
  } catch (error) {
    signal.throwIfAborted();
    return { exitCode: error instanceof UsageError ? 2 : 1, text: messageOf(error) };
  }
}

async function stopOrAwait(launch: Launch, { action, name }: JobRequest): Promise<string> {
  const job = latestNamed(viewOf(launch).jobs, name);
  if (job.end) return `The job "${name}" is not running. It ${jobWords(job, Date.now())}`;
  if (action === 'stop') {
    await stopJob(launch, job, 'The actor stopped it.');
    return `Stopped the job "${name}".`;
  }
  note(launch, { type: 'job_awaited', id: job.id }, `job/${job.id}/awaited`);
  updateRecord(launch.runId, job.id, { wait: true });
  return `After this iteration the loop sleeps until "${name}" has ended. Do not poll it: end your turn with your report.`;
}
