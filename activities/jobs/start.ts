import { existsSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { chainEntrySchema } from '../../core/chain-schema.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { fenced } from '../../core/fence.ts';
import { type Job, type JobStart, MAX_RUNNING_JOBS } from '../../core/job.ts';
import { jobWords, runningJobs } from '../../core/journal/facts/jobs.ts';
import type { TurnView } from '../../core/journal/view.ts';
import { commandLine } from '../../core/shell.ts';
import { formatBytes, formatSpan } from '../../core/text.ts';
import { isWithin } from '../process/sandbox/policy.ts';
import { startTurn } from '../process/start-turn.ts';
import { diskSpace } from '../process/supervisor/disk-limit.ts';
import type { TurnSpec } from '../process/turn.ts';
import { FILES, readTurn } from '../process/turn-folder.ts';
import { readJson } from '../store/files.ts';
import { isHalted } from '../store/halt.ts';
import { builtFile } from '../store/installation.ts';
import { type JobPaths, jobPaths, jobsFolder } from '../store/job-paths.ts';
import { note, verbatimViewOf, viewOf } from '../store/journal.ts';
import { type Launch, runPath, turnFolder } from '../store/launch.ts';
import { listPaths } from '../workspace/git/paths.ts';
import { shellEntry } from '../workspace/run-command.ts';
import { realPath } from '../workspace/sandbox/paths.ts';
import { Workspace } from '../workspace/workspace.ts';
import { writeRecord } from './folder.ts';
import { readManifest } from './outputs.ts';
import type { JobAnswer, StartRequest } from './request.ts';
import { jobSandbox } from './sandbox.ts';
import { removeOldJobs, settleJobs, stopJob } from './settle.ts';

const COPY_TIMEOUT_MS = 10 * 60_000;
/** A mistyped command fails within this time, and the actor can still correct it. */
const EARLY_END_MS = 2000;
const POLL_MS = 50;

/** Starts the job `id` for a turn, once however often it is called. It returns when the job has its copy of the checkout. */
export async function startJob(
  launch: Launch,
  turn: TurnView,
  id: string,
  request: StartRequest,
  signal: AbortSignal,
): Promise<JobAnswer> {
  const paths = jobPaths(jobsFolder(launch.runId), id);
  const known = viewOf(launch).jobs.find((job) => job.id === id);
  if (!known) refuseIfUnfit(launch, request);
  if (!known?.end && readTurn(paths.process).kind === 'absent') await spawnJob(launch, turn, id, request);

  const hasEnded = (): boolean => readTurn(paths.process).kind !== 'running';
  if (!(await pollFor(() => existsSync(paths.manifest) || hasEnded(), COPY_TIMEOUT_MS, signal)))
    await stopJob(launch, { id }, `Copying the checkout took more than ${formatSpan(COPY_TIMEOUT_MS)}.`);
  await pollFor(hasEnded, EARLY_END_MS, signal);
  await settleJobs(launch);
  const job = verbatimViewOf(launch).jobs.find((each) => each.id === id);
  if (!job) throw new Error(`The job "${request.name}" is not in the journal.`);
  return answerFor(launch, job, paths);
}

function refuseIfUnfit(launch: Launch, { name, command, cwd }: StartRequest): void {
  const running = runningJobs(viewOf(launch)).map((job) => job.name);
  const dir = realPath(launch.dir);
  if (isHalted(launch)) throw new Error('The run is stopping.');
  if (running.includes(name))
    throw new UsageError(`A job named "${name}" is running. Use another name, or "ouroboros job stop ${name}" first.`);
  if (running.length >= MAX_RUNNING_JOBS)
    throw new UsageError(`At most ${MAX_RUNNING_JOBS} jobs run at once. Stop or wait for one: ${running.join(', ')}.`);
  if (!isWithin(cwd, dir)) throw new UsageError(`Start a job from a folder of the checkout, ${dir}.`);
  if ([dir, launch.dir].some((folder) => namesFolder(command.join(' '), folder)))
    throw new UsageError(
      `The command names the checkout, ${dir}, which the loop goes on changing. A job runs in a copy of it, so use relative paths.`,
    );
}

/** The home, with earlier jobs' outputs, may be a folder of the checkout. */
function namesFolder(line: string, folder: string): boolean {
  const parts = line.replaceAll(runPath(''), '').split(folder);
  return parts.some((after, at) => at > 0 && !/^[\w.-]/.test(after) && !/[\w.-]$/.test(parts[at - 1] ?? ''));
}

async function spawnJob(launch: Launch, turn: TurnView, id: string, request: StartRequest): Promise<void> {
  const { name, command, timeoutMs, wait } = request;
  const paths = jobPaths(jobsFolder(launch.runId), id);
  await removeOldJobs(launch);
  const { free, floor } = diskSpace(runPath(launch.runId));
  if (free < floor) throw new Error(`The disk has only ${formatBytes(free)} free, which is too little for a job.`);

  for (const folder of [paths.tree, paths.copy]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const spec = await specOf(launch, turn, request, paths);
  const job: JobStart = {
    ...{ id, name, n: turn.n, folder: paths.tree, timeoutMs, wait, startedAt: Date.now() },
    command: command.length === 1 ? command.join('') : commandLine(...command),
  };
  // On record first, so that whatever closes the run finds it.
  writeRecord(paths, { ...job, end: null, toldIn: null, temp: spec.sandbox?.temp ?? null });
  note(launch, { type: 'job_started', job }, `job/${id}/started`);
  await startTurn(paths.process, spec).catch((error) =>
    stopJob(launch, job, `It could not be started: ${messageOf(error)}`),
  );
}

/** The turn's supervisor wrote this file, which the sandbox keeps read-only. */
const turnRequestSchema = z.object({ entry: chainEntrySchema });

async function specOf(launch: Launch, turn: TurnView, request: StartRequest, paths: JobPaths): Promise<TurnSpec> {
  const { entry } = turnRequestSchema.parse(readJson(join(turnFolder(launch, turn.id), FILES.request)));
  // Python holds back what it prints to a pipe, and a job that is ended would lose it.
  const env = { PYTHONUNBUFFERED: '1', ...new Workspace(launch).environment(entry, 'job', turn.n), PWD: paths.tree };
  return {
    request: {
      ...{ entry: shellEntry(scriptOf(realPath(launch.dir), request, paths)), access: 'write', prompt: '' },
      ...{ asGoal: false, resume: null, billing: 'auto', allowOverage: false },
    },
    sandbox: await jobSandbox(launch, entry, env, paths),
    ...{ cwd: paths.tree, env, timeoutMs: request.timeoutMs, idleTimeoutMs: null, keepBackground: false },
    memoryMax: launch.config.memory_max,
    guardsDisk: true,
  };
}

/**
 * The job makes its own copy, inside its sandbox, so the copy holds nothing that the turn could not read. The shell
 * stays, so that a command that a signal ends has an exit code.
 */
function scriptOf(dir: string, { command, cwd }: StartRequest, { tree, manifest }: JobPaths): string {
  const words = command.length === 1 ? ['/bin/sh', '-c', ...command] : ['env', '--', ...command];
  return [
    `NODE_OPTIONS= ${commandLine(process.execPath, builtFile('job-copy.js'), dir, tree, manifest)} || exit 125`,
    `${commandLine('cd', join(tree, relative(dir, cwd)))} || exit 125`,
    commandLine(...words),
    'exit $?',
  ].join('\n');
}

async function pollFor(isSo: () => boolean, ms: number, signal: AbortSignal): Promise<boolean> {
  for (let waited = 0; waited < ms && !isSo(); waited += POLL_MS) await sleep(POLL_MS, null, { signal });
  return isSo();
}

/** A warning, if the run is set to stop before the job's timeout. */
function earlierStop(launch: Launch, timeoutMs: number): string | false {
  const { stops, stopping, iterations } = viewOf(launch);
  const worked = iterations.filter((iteration) => iteration.launch === launch.id).length;
  if (stopping || worked === stops.max_iterations)
    return 'The run stops after this iteration, and the job ends with it.';
  const left = (stops.deadline?.at ?? Infinity) - Date.now();
  return left < timeoutMs && `The run stops in ${formatSpan(left)}, and the job ends with it.`;
}

function answerFor(launch: Launch, job: Job, paths: JobPaths): JobAnswer {
  const { name, end, timeoutMs, wait } = job;
  const { linked = [], leftOut = [] } = readManifest(paths) ?? {};
  const lines = [
    end
      ? `The job "${name}" ${jobWords(job, Date.now())}`
      : `The job "${name}" is running, for at most ${formatSpan(timeoutMs)}.`,
    `What it writes is in ${paths.tree}, its copy of the checkout.`,
    linked.length > 0 && `Linked to the checkout's instead of copied, and only to be read: ${listPaths(linked)}.`,
    leftOut.length > 0 && `Too large to copy, and left out, so the job must build its own: ${listPaths(leftOut)}.`,
    !end && earlierStop(launch, timeoutMs),
    !end && `The loop ${wait ? 'sleeps after this iteration until it has ended' : 'goes on with other units'}.`,
    !end && 'Do not poll it: a later turn gets the result. Finish your unit, and name the job in your report.',
    end?.log && `The end of its log:\n${fenced(end.log)}`,
  ];
  return { exitCode: end && end.exitCode !== 0 ? 1 : 0, text: lines.filter(Boolean).join('\n') };
}
