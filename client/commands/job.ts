import { existsSync, realpathSync } from 'node:fs';
import { latestNamed, readJobs, readLog } from '../../activities/jobs/folder.ts';
import { askHost, type JobRequest, MAX_COMMAND_CHARS } from '../../activities/jobs/request.ts';
import { redactFor } from '../../activities/store/environment.ts';
import { JOBS_VARIABLE, jobPaths, jobsFolder, REQUESTS_VARIABLE } from '../../activities/store/job-paths.ts';
import { parseCount, parseDuration } from '../../core/config/quantities.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { DEFAULT_JOB_TIMEOUT_MS, JOB_NAME, MAX_JOB_TIMEOUT_MS } from '../../core/job.ts';
import { jobWords, outputWords } from '../../core/journal/facts/jobs.ts';
import { formatSpan, oneLine } from '../../core/text.ts';
import { findJob, findJobs, type ShownJob } from '../runs/jobs.ts';
import { jobJson } from '../status/jobs.ts';
import { complain, say, sayJson, styled } from '../terminal/output.ts';

/** A log is at most two files of about 8 MB. */
const WHOLE_LOG = 20 * 2 ** 20;
/** A private key is known by its first line, which may come before those that are printed. */
const LONGEST_SECRET_LINES = 200;
/** `nohup train &`, perhaps followed by `disown` or `echo $!`. */
const ENDS_IN_BACKGROUND = /(?<![&\\])&\s*(disown|echo \$![^;&\n]*)?\s*$/;

export function start(name: string, command: string[], options: { wait?: boolean; timeout?: string }): Promise<void> {
  const { wait = false, timeout } = options;
  const timeoutMs = timeout === undefined ? DEFAULT_JOB_TIMEOUT_MS : parseFlag('--timeout', parseDuration, timeout);
  if (timeoutMs < 1000 || timeoutMs > MAX_JOB_TIMEOUT_MS)
    throw new UsageError(`--timeout must be from 1s to ${formatSpan(MAX_JOB_TIMEOUT_MS)}, found "${timeout}".`);
  if (!command[0]?.trim()) throw new UsageError('The command is empty.');
  if (command.length === 1 && ENDS_IN_BACKGROUND.test(command[0]))
    throw new UsageError('Leave out the "&". A job ends when its command returns, and so does all that it started.');
  if (command.join(' ').length > MAX_COMMAND_CHARS)
    throw new UsageError(`A job's command is at most ${MAX_COMMAND_CHARS} characters. Put it in a script.`);
  return request({ action: 'start', name, command, cwd: realpathSync(process.cwd()), wait, timeoutMs });
}

export function wait(name: string): Promise<void> {
  return request({ action: 'wait', name });
}

export async function stop(name: string, options: { run?: string }): Promise<void> {
  if (process.env.OUROBOROS_ROLE) return request({ action: 'stop', name });
  const { launch, job } = await findJob(name, options.run);
  if (job.end) return say(`The job "${name}" is not running. It ${jobWords(job, Date.now())}`);
  await (await import('../../activities/jobs/settle.ts')).stopJob(launch, job, 'The owner stopped it.');
  say(`Stopped the job "${name}". The next actor is told, and what it wrote is in ${job.folder}`);
}

export async function list(options: { run?: string; json?: boolean }): Promise<void> {
  const own = ownJobsFolder(options.run);
  const jobs: ShownJob[] = own ? readJobs(own) : await findJobs(options.run);
  if (options.json) return sayJson(jobs.map((job) => ({ ...jobJson(job), task: job.task })));
  if (jobs.length === 0) return say('This run has not started any jobs.');
  for (const job of jobs) {
    const outputs = job.end && outputWords(job.end);
    say(styled('bold', oneLine(job.name, 40)), ` ${oneLine(jobWords(job, Date.now()), 400)}`);
    say(
      `  #${job.n}${job.task ? ` of the task ${oneLine(job.task, 80)}` : ''} started it: ${oneLine(job.command, 300)}`,
    );
    if (!existsSync(job.folder)) continue;
    if (outputs) say(`  It wrote, in ${job.folder}: ${oneLine(outputs, 1000)}`);
    else if (!job.end) say(`  It works in ${job.folder}`);
  }
}

export async function logs(name: string, options: { run?: string; lines: string }): Promise<void> {
  const count = parseFlag('--lines', parseCount, options.lines);
  const lastLines = (text: string, more = 0): string =>
    text
      .split('\n')
      .slice(-count - more)
      .join('\n');
  const own = ownJobsFolder(options.run);
  // An agent gets the words as they were written, like a check's.
  if (own) return say(lastLines(readLog(jobPaths(own, latestNamed(readJobs(own), name).id), WHOLE_LOG)));

  const { launch, job } = await findJob(name, options.run);
  const paths = jobPaths(jobsFolder(launch.runId), job.id);
  // After `clean`, the journal still has the end of it.
  const log = existsSync(paths.process) ? readLog(paths, WHOLE_LOG) : (job.end?.log ?? '');
  say(lastLines(redactFor(launch.runId, lastLines(log, LONGEST_SECRET_LINES))));
}

/** The jobs of the run whose turn this command is in. */
function ownJobsFolder(run: string | undefined): string | undefined {
  return run === undefined || run === process.env.OUROBOROS_RUN ? process.env[JOBS_VARIABLE] : undefined;
}

async function request(asked: JobRequest): Promise<void> {
  const { OUROBOROS_ROLE: role, [REQUESTS_VARIABLE]: folder } = process.env;
  const typed = `"ouroboros job ${asked.action}"`;
  if (!role)
    throw new UsageError(`${typed} works only in an actor's turn. To ask the actor for a job, use "ouroboros steer".`);
  if (role !== 'actor' || !folder)
    throw new UsageError(`The ${role} may not run ${typed} here, only "job list" and "job logs".`);
  if (!JOB_NAME.test(asked.name))
    throw new UsageError(
      `A job's name is at most 40 letters, digits, "-", "_" and ".", found "${oneLine(asked.name, 60)}".`,
    );
  const { exitCode, text } = await askHost(folder, asked);
  (exitCode === 0 ? say : complain)(text);
  process.exitCode = exitCode;
}

function parseFlag(flag: string, parse: (text: string) => number, text: string): number {
  try {
    return parse(text);
  } catch (error) {
    throw new UsageError(`${flag}: ${messageOf(error)}`);
  }
}
