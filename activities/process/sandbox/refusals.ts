import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Outcome } from '../../../core/outcome.ts';
import { allowingLine } from '../../../core/sandbox/describe.ts';
import type { Refusal } from '../../../core/sandbox/refusal.ts';
import { failedOutcome } from '../turn.ts';
import { isWithin, type SandboxPolicy } from './policy.ts';

const MAX_TARGETS = 20;

/** What one command was refused. */
export class Tally {
  readonly refusals: Refusal[] = [];
  /** How many connections were allowed. */
  connections = 0;

  refuse(kind: Refusal['kind'], target: string, entry: string | null): void {
    const known = this.refusals.find((each) => each.kind === kind && each.target === target);
    if (known) known.count++;
    else if (this.refusals.filter((each) => each.kind === kind).length < MAX_TARGETS)
      this.refusals.push({ kind, target, count: 1, entry });
  }
}

const READ_ONLY = /read-only file system/gi;
const PATH = String.raw`([\w./@+-]{1,300})\\?['"’\x60]?`;
/** As in `touch: cannot touch '/a': Read-only file system`, and in `EROFS: read-only file system, open '/a'`. */
const PATH_BEFORE = new RegExp(`${PATH}: $`);
const PATH_AFTER = new RegExp(String.raw`^(?:, \w+|:) \\?['"]${PATH}`);

/** The system does not report a refused write, so this looks for the error in a line of output. */
export function noteRefusedWrites(line: string, cwd: string, policy: SandboxPolicy, tally: Tally): void {
  const targets = new Set<string>();
  for (const { index, 0: words } of line.matchAll(READ_ONLY)) {
    const [before, after] = [
      line.slice(Math.max(0, index - 310), index),
      line.slice(index + words.length, index + 350),
    ];
    const path = (PATH_AFTER.exec(after) ?? PATH_BEFORE.exec(before))?.[1];
    if (path && /[./]/.test(path)) targets.add(resolve(cwd, path));
  }
  for (const target of targets) {
    const isIn = (folders: string[]): boolean => folders.some((folder) => isWithin(target, folder));
    if (isIn(policy.write) && !isIn(policy.readOnly)) continue;
    // A folder that holds credentials, as the user's home does, is never suggested.
    const entry = existsSync(target) ? target : dirname(target);
    const isGuarded =
      isIn([cwd, ...policy.readOnly, ...policy.hide]) || policy.hide.some((each) => isWithin(each, entry));
    tally.refuse('write', target, isGuarded || /\/\.git(?:\/|$)/.test(target) ? null : entry);
  }
}

const NAMES_REFUSAL = /\b403\b|forbidden|allow-?list|\bproxy\b|\btunnel/i;
const NO_LOGIN = /not logged in|no api key/i;

/** A harness that cannot reach its provider may speak of a login, a limit or an outage. Waiting mends none of that. */
export function withRefusals(outcome: Outcome, { refusals, connections }: Tally, network: string[]): Outcome {
  const hosts = refusals.filter(({ kind }) => kind === 'network');
  if (outcome.kind === 'ok' || outcome.kind === 'timeout' || !hosts[0]) return outcome;
  const named = hosts.find(({ target }) => outcome.detail.includes(target.replace(/:\d+$/, '')));
  const reachedNothing = connections === 0 && outcome.kind !== 'error' && !NO_LOGIN.test(outcome.detail);
  if (!reachedNothing && !NAMES_REFUSAL.test(outcome.detail)) return outcome;
  const refused = named ?? hosts.reduce((most, each) => (each.count >= most.count ? each : most));
  const line = allowingLine(refused, network);
  const detail = `The sandbox refused a connection to ${refused.target}.${line ? ` To allow it: ${line}.` : ''} The agent said: ${outcome.detail}`;
  return failedOutcome({ kind: 'error', cause: 'other', detail }, outcome);
}
