import { land as landRun } from '../../activities/workspace/land/land.ts';
import { type Landing, type LandRequest, nameIterations } from '../../activities/workspace/land/landing.ts';
import { UsageError } from '../../core/errors.ts';
import { commandLine } from '../../core/shell.ts';
import { oneLine, plural } from '../../core/text.ts';
import { findRunToLand } from '../runs/to-land.ts';
import { complain, say, sayJson, styled, warn } from '../terminal/output.ts';

interface LandOptions extends Pick<LandRequest, 'onto' | 'squash' | 'withMemory' | 'verify'> {
  only?: string;
  json?: boolean;
}

const MAX_RANGE = 10_000;

export async function land(name: string | undefined, { only, json, ...options }: LandOptions): Promise<void> {
  const iterations = only === undefined ? undefined : parseIterations(only);
  const run = await findRunToLand(name);
  const landing = await interruptible((signal) => landRun({ ...options, run, only: iterations, signal, onProgress }));
  const { branch, onto, conflicts, commits, held, checks, refusal } = landing;
  if (json) sayJson({ branch, onto, pullRequest: null, conflicts, commits, held, checks, refusal });
  if (refusal) {
    const output = refusal.output.replace(/^/gm, '  | ');
    complain(`Nothing was landed. ${refusal.text}${refusal.output && `\n\n${output}`}`);
    process.exitCode = 1;
  } else if (!json) {
    describeLanding(landing);
    if (landing.tip) sayNextSteps(landing);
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
async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new Error('Interrupted. Nothing was landed.'));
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
  if (!tip) say(`There is nothing to land: ${onto} lacks none of the kept changes.`);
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
