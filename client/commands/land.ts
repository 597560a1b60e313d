import { landPullRequest } from '../../activities/forge/land-pull-request.ts';
import { land as landRun } from '../../activities/workspace/land/land.ts';
import { type Landing, type LandRequest, nameIterations } from '../../activities/workspace/land/landing.ts';
import { UsageError } from '../../core/errors.ts';
import { type PullRequestState, pullRequestJson } from '../../core/forge/state.ts';
import { commandLine } from '../../core/shell.ts';
import { oneLine, plural } from '../../core/text.ts';
import { findRunToLand } from '../runs/to-land.ts';
import { complain, say, sayJson, styled, warn } from '../terminal/output.ts';

interface LandOptions extends Pick<LandRequest, 'onto' | 'squash' | 'withMemory' | 'verify'> {
  only?: string;
  pr?: boolean;
  json?: boolean;
}

const MAX_RANGE = 10_000;

export async function land(name: string | undefined, { only, json, pr, ...options }: LandOptions): Promise<void> {
  const iterations = only === undefined ? undefined : parseIterations(only);
  const run = await findRunToLand(name);
  const { landing, pull } = await interruptible(
    pr ? 'It is safe to run this again.' : 'Nothing was landed.',
    async (signal) => {
      const request = { ...options, run, only: iterations, signal, onProgress };
      return pr ? landPullRequest(request) : { landing: await landRun(request), pull: null };
    },
  );
  if (json) sayJson(landingJson(landing, pull));
  const refusal = landing?.refusal;
  if (refusal) {
    const output = refusal.output.replace(/^/gm, '  | ');
    complain(`Nothing was landed. ${refusal.text}${refusal.output && `\n\n${output}`}`);
    process.exitCode = 1;
    return;
  }
  if (landing && !json) describeLanding(landing);
  if (pull) describePullRequest(pull, json);
  else if (landing?.tip && !json) sayNextSteps(landing);
}

function landingJson(landing: Landing | null, pull: PullRequestState | null): object {
  const {
    branch = null,
    onto = null,
    conflicts = [],
    commits = [],
    held = [],
    checks = [],
    refusal = null,
  } = landing ?? {};
  const problem = pull?.problem?.text ?? null;
  return { branch, onto, pullRequest: pullRequestJson(pull), conflicts, commits, held, checks, refusal, problem };
}

function describePullRequest({ url, state, problem }: PullRequestState, json = false): void {
  if (url && !json)
    say(state === 'open' ? 'Pull request: ' : `The last pull request is ${state}: `, styled('bold', url));
  if (problem?.kind === 'manual') warn(problem.text);
  else if (problem) {
    complain(`The pull request is not up to date. ${problem.text} It is safe to run this again.`);
    process.exitCode = 1;
  }
}

function parseIterations(text: string): number[] {
  return text.split(',').flatMap((part) => {
    const [, first, last = first] = /^\s*([1-9]\d*)(?:-([1-9]\d*))?\s*$/.exec(part) ?? [];
    const length = Number(last) - Number(first) + 1;
    if (length >= 1 && length <= MAX_RANGE) return Array.from({ length }, (_, at) => Number(first) + at);
    throw new UsageError(`--only: expected iteration numbers such as 1,5 or 2-4, found "${oneLine(text, 100)}".`);
  });
}

/** Hooks and checks are in sessions of their own, so Ctrl-C reaches them only through the signal. */
async function interruptible<T>(effect: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new Error(`Interrupted. ${effect}`));
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of signals) process.once(signal, abort);
  try {
    return await work(controller.signal);
  } catch (error) {
    throw controller.signal.reason ?? error;
  } finally {
    for (const signal of signals) process.off(signal, abort);
    onProgress('');
  }
}

/** One line that is overwritten, and only on a terminal. */
function onProgress(text: string): void {
  const { stderr } = process;
  if (stderr.isTTY && process.env.TERM !== 'dumb') stderr.write(`\r\x1b[K${oneLine(text, (stderr.columns || 80) - 1)}`);
}

export function describeLanding({ branch, onto, tip, commits, added, held, checks }: Landing): void {
  const count = plural(commits.length, 'commit');
  if (!tip) say(`There is nothing to land: ${onto} is not missing any kept change.`);
  else if (added === 0) say(`${branch} is up to date, with ${count} on ${onto}.`);
  else if (added < commits.length) say(styled('bold', `Added ${plural(added, 'commit')} to ${branch}`), `, on ${onto}`);
  else say(styled('bold', `Landed ${count} on ${branch}`), `, from the tip of ${onto}`);
  for (const { commit, subject, iterations } of commits.slice(commits.length - added)) {
    const origin = iterations.length > 0 ? `  (${nameIterations(iterations)})` : '';
    say('  ', styled('dim', commit.slice(0, 10)), ` ${subject}`, styled('dim', origin));
  }
  const passed = checks.filter(({ status }) => status === 'passed').map(({ name }) => name);
  if (passed.length > 0) say(`Checks passed: ${passed.join(', ')}`);
  for (const { name } of checks.filter(({ status }) => status === 'failed'))
    warn(`The check "${name}" fails, as it does on ${onto} and did in the run.`);
  if (held.length > 0) warn(`Left out, since no critic has passed it: ${nameIterations(held)}.`);
}

function sayNextSteps({ branch, onto }: Landing): void {
  say('\nTo review it:  ', commandLine('git', 'log', '--patch', `${onto}..${branch}`));
  say('To merge it:   ', `${commandLine('git', 'switch', onto)} && ${commandLine('git', 'merge', branch)}`);
}
