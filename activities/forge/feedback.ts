import type { Feedback, PullRequestState } from '../../core/forge/state.ts';
import type { RunView } from '../../core/journal/view.ts';
import { endOf, redact, redactFields } from '../../core/redact.ts';
import { type Secret, secretsIn } from '../../core/secrets/variables.ts';
import { clip, oneLine, printable } from '../../core/text.ts';
import { digest } from '../store/digest.ts';
import { type Environment, knownSecrets } from '../store/environment.ts';
import { note, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { GitHub } from './github/client.ts';
import { type Comment, canWrite, readComments } from './github/comments.ts';
import { type Job, readJobs, readLog } from './github/jobs.ts';
import { findDestination } from './remote.ts';

/** The state of a pull request that is open. */
type OpenPull = PullRequestState & { number: number; head: string };

const MAX_LOG = 6000;
const MAX_COMMENT = 6000;
const HUNK_LINES = 6;
/** A matrix fails the same way many times over, so the jobs after these come by name alone. */
const LOGS_PER_HEAD = 3;
const JOBS_PER_HEAD = 20;
/** Each author costs a request. The others are asked about at the next look. */
const AUTHORS_PER_LOOK = 25;
/** CI takes a moment to register its jobs, so for this many polls a commit is not taken to have no more of them. */
const POLLS_TO_SETTLE = 2;

export function asOpenPull(pull: PullRequestState): OpenPull | null {
  const { state, number, head } = pull;
  return state === 'open' && number !== null && head !== null ? { ...pull, number, head } : null;
}

/** Reads CI on the pushed head, and journals each job that has newly failed. */
export async function readCi(
  launch: Launch,
  github: GitHub,
  pull: OpenPull,
): Promise<Pick<PullRequestState, 'ci' | 'failed' | 'hasCi'>> {
  const jobs = await readJobs(github, pull.head);
  const secrets = secretsOf(launch);
  const failed = failuresOf(jobs, pull, secrets);
  for (const { id, title, job } of failed) {
    const { feedback } = viewOf(launch);
    if (isNoted(feedback, id)) continue;
    const earlier = feedback.filter(({ kind, head }) => kind === 'job' && head === pull.head).length;
    const log = earlier < LOGS_PER_HEAD ? await readLog(github, job) : clip(job.summary, 300);
    const text = endOf(log.slice(-10 * MAX_LOG), MAX_LOG, secrets);
    noteFeedback(launch, pull, { id, kind: 'job', title, text: text || 'It has no log.' });
  }
  return {
    ci: ciOf(jobs, pull, launch),
    failed: failed.map(({ title }) => title),
    hasCi: pull.hasCi || jobs.length > 0,
  };
}

/** The jobs that have failed, once for each name, with the ids of their feedback. */
function failuresOf(jobs: Job[], pull: OpenPull, secrets: Secret[]): { id: string; title: string; job: Job }[] {
  const byName = new Map(jobs.flatMap((job) => (job.result === 'failed' ? [[redact(job.name, secrets), job]] : [])));
  return [...byName].slice(0, JOBS_PER_HEAD).map(([title, job]) => ({
    id: `job-${pull.number}-${pull.head.slice(0, 12)}-${digest(title, 12)}`,
    title,
    job,
  }));
}

function ciOf(jobs: Job[], { headSince, hasCi }: OpenPull, { config: { git } }: Launch): PullRequestState['ci'] {
  if (jobs.some(({ result }) => result === 'failed')) return 'failed';
  const age = Date.now() - headSince;
  if (jobs.some(({ result }) => result === 'pending') || age < POLLS_TO_SETTLE * git.ci_poll) return 'pending';
  if (jobs.length > 0) return 'passed';
  // Where earlier commits had jobs, this one's are more likely to be late than absent.
  return hasCi && age < git.ci_wait ? 'pending' : 'none';
}

/** Journals each new comment. Of one whose author cannot write to the repository, the text is not kept. */
export async function readReview(launch: Launch, github: GitHub, pull: OpenPull): Promise<void> {
  for await (const { comment, login, isWriter } of newComments(github, pull, viewOf(launch), AUTHORS_PER_LOOK)) {
    const { id, place } = comment;
    if (isWriter) {
      const title = oneLine(`${login}${place ? ` on ${place}` : ''}`, 300);
      noteFeedback(launch, pull, { id, kind: 'comment', title, text: commentText(comment) });
    } else noteFeedback(launch, pull, { id, kind: 'ignored', title: oneLine(login, 60), text: '' });
  }
}

/** Whether `readCi` or `readReview` would find something for a stopped run to act on. It journals nothing. */
export async function hasNewFeedback(root: string, base: string, view: RunView, env: Environment): Promise<boolean> {
  const pull = view.pullRequest && asOpenPull(view.pullRequest);
  const found = pull && (await findDestination(root, base, env)).github;
  if (!pull || !found) return false;
  const github = new GitHub(found.repository, env);
  const failed = failuresOf(await readJobs(github, pull.head), pull, secretsIn(env));
  if (failed.some(({ id }) => pull.ci !== 'failed' || !isNoted(view.feedback, id))) return true;
  // No later look goes on from this one, so every author is asked about.
  for await (const { isWriter } of newComments(github, pull, view, Infinity)) if (isWriter) return true;
  return false;
}

/** The comments that the journal lacks, by up to `maxAuthors` authors. */
async function* newComments(
  github: GitHub,
  pull: OpenPull,
  { feedback }: RunView,
  maxAuthors: number,
): AsyncGenerator<{ comment: Comment; login: string; isWriter: boolean }> {
  const writers = new Map<string, boolean>();
  for (const comment of await readComments(github, pull.number)) {
    const login = comment.author?.login ?? 'a deleted account';
    if (isNoted(feedback, comment.id) || (!writers.has(login) && writers.size >= maxAuthors)) continue;
    const isWriter = writers.get(login) ?? (await canWrite(github, comment.author));
    writers.set(login, isWriter);
    yield { comment, login, isWriter };
  }
}

function isNoted(feedback: RunView['feedback'], id: string): boolean {
  return feedback.some((item) => item.id === id);
}

function commentText({ body, hunk }: Comment): string {
  const lines = hunk?.split('\n').slice(-HUNK_LINES) ?? [];
  const context = lines.map((line) => `> ${clip(line, 200)}\n`).join('');
  // A hidden comment is text that the reviewer may have quoted without seeing it.
  const visible = body.replace(/<!--[\s\S]*?-->/g, '');
  return printable(`${context}${context && '\n'}${clip(visible, MAX_COMMENT)}`);
}

function noteFeedback(launch: Launch, pull: OpenPull, item: Pick<Feedback, 'id' | 'kind' | 'title' | 'text'>): void {
  const { number, head, through } = pull;
  const told = launch.task ? redactFields(item, secretsOf(launch)) : item;
  note(launch, { type: 'feedback', feedback: { ...told, number, head, through } });
}

/** A task's pull request is read after its run has ended, and has lost its environment. */
function secretsOf({ task, runId }: Launch): Secret[] {
  return knownSecrets(task?.runId ?? runId);
}
