// Turns a landing's steps into commits, through the hooks.

import { inert } from '../../../core/forge/inert.ts';
import { conventionalSubject, type Message, usesConventionalCommits } from '../../../core/land/commit-message.ts';
import { listPaths } from '../git/paths.ts';
import { diffTrees, editTree, pathsOf, treeOf } from '../git/trees.ts';
import { nameUnits } from './conflicts.ts';
import { type HookFailure, type Hooks, runMessageHooks, runTreeHook } from './hooks.ts';
import { type LandedCommit, type LandRequest, Refused } from './landing.ts';
import { messageFor, recentSubjects, squashMessage, usersCommit } from './message.ts';
import type { Job, Step } from './plan.ts';
import { checkOut, type Scratch } from './scratch.ts';
import { type UserSettings, writeCommit } from './sign.ts';

export interface Committer {
  job: Job;
  request: LandRequest;
  scratch: Scratch;
  settings: UserSettings;
  /** The folder of the hooks; `null` when there are none to run. */
  hooks: string | null;
}

interface Planned extends Step {
  message: Message;
}

export async function commitSteps(committer: Committer, steps: Step[]): Promise<LandedCommit[]> {
  const { job, request, scratch, settings } = committer;
  const { root } = scratch;
  const isConventional = usesConventionalCommits(await recentSubjects(root, job.base.commit));
  const commits: LandedCommit[] = [];
  let head = job.destination.start;
  let raw = await treeOf(root, head);
  let formatted = raw;
  for (const step of request.squash ? squashed(job, steps) : steps.map((each) => planned(job, each))) {
    request.signal?.throwIfAborted();
    const changes = committer.hooks || isConventional ? await diffTrees(root, raw, step.tree) : [];
    const files = pathsOf(changes);
    // A file that the step changes goes to the hooks as the run wrote it. The others keep their formatting.
    let tree = formatted === raw ? step.tree : await editTree(root, formatted, changes);
    const own = request.squash ? null : usersCommit(step);
    const author = own
      ? { GIT_AUTHOR_NAME: own.author.name, GIT_AUTHOR_EMAIL: own.author.email, GIT_AUTHOR_DATE: own.author.date }
      : settings.author;
    const conventional = { ...step.message, subject: conventionalSubject(step.message.subject, files) };
    const styles = (isConventional ? [conventional, step.message] : [step.message, conventional]).map(textOf);
    const candidates = own ? [own.message, ...styles] : styles;
    let [message = ''] = candidates;

    if (committer.hooks) {
      const hooks = { scratch, folder: committer.hooks, variables: author };
      request.onProgress?.(`Running the hooks on "${step.message.subject}"`);
      await checkOut(scratch, head, tree);
      const hook = step.merges?.isResolved === false ? 'pre-merge-commit' : 'pre-commit';
      const result = await runTreeHook(hooks, hook, { tree, files });
      if (typeof result !== 'string') throw hookRefusal(job, step, files, result);
      tree = result;
      const accepted = await firstAccepted(hooks, candidates, step);
      if (typeof accepted !== 'string') throw hookRefusal(job, step, files, accepted);
      message = accepted;
    }
    const isEmpty = tree === formatted && !step.merges;
    [raw, formatted] = [step.tree, tree];
    if (isEmpty) continue;
    const parents = [head, ...(step.merges ? [step.merges.commit] : [])];
    head = await writeCommit(scratch, settings, { tree, parents, message, author }, request.unattended === true);
    commits.push({ iterations: iterationsOf(step), commit: head, subject: message.split('\n')[0] ?? '' });
  }
  return commits;
}

function planned(job: Job, step: Step): Planned {
  return { ...step, message: messageFor(job, step) };
}

/** Merges stay as they are, since a branch that was pushed needs them as parents. */
function squashed(job: Job, steps: Step[]): Planned[] {
  const merges = steps.filter((step) => step.merges).map((step) => planned(job, step));
  const rest = steps.filter((step) => !step.merges);
  const last = rest.at(-1);
  if (!last || rest.length === 1) return [...merges, ...rest.map((step) => planned(job, step))];
  const units = rest.flatMap((step) => step.units);
  return [...merges, { kind: 'change', units, tree: last.tree, message: squashMessage(job, rest) }];
}

function iterationsOf({ units }: Step): number[] {
  return [...new Set(units.flatMap(({ iterations }) => iterations))].sort((a, b) => a - b);
}

/** Any landing may be pushed later, so what an agent wrote is always made inert. */
function textOf({ subject, body }: Message): string {
  return inert(body ? `${subject}\n\n${body}\n` : `${subject}\n`);
}

/** A hook may want another style than the log shows. If it takes none, its answer to the first is reported. */
async function firstAccepted(hooks: Hooks, messages: string[], { merges }: Step): Promise<string | HookFailure> {
  const [first = '', ...others] = new Set(messages);
  const answer = await runMessageHooks(hooks, first, merges !== undefined);
  for (const message of typeof answer === 'string' ? [] : others) {
    const next = await runMessageHooks(hooks, message, merges !== undefined);
    if (typeof next === 'string') return next;
  }
  return answer;
}

function hookRefusal({ source }: Job, step: Planned, files: string[], { hook, status, output }: HookFailure): Refused {
  const what = nameUnits(step.units) || `"${step.message.subject}"`;
  const isMessage = hook.endsWith('-msg');
  const refused = status === 'timeout' ? 'did not finish on' : `refused ${isMessage ? 'the message of ' : ''}`.trim();
  const remedy =
    (step.kind === 'memory' && 'Land without --with-memory.') ||
    (isMessage && 'Land with --no-verify, and reword the commits with `git rebase -i`.') ||
    `Commit a fix on ${source.view.branch} and land with --squash, so that the hook sees only the result; or choose other iterations with --only.`;
  const text = `The ${hook} hook ${refused} ${what}, which changes ${listPaths(files)}.\n${remedy}`;
  return new Refused('hook', text, { output, files, iterations: iterationsOf(step) });
}
