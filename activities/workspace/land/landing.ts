// What `land` takes and gives.

import type { Environment } from '../../store/environment.ts';
import type { Launch } from '../../store/launch.ts';
import type { RunSource } from './source.ts';

export interface LandRequest {
  /** A launch on this disk, or a run that was fetched into a clone. */
  run: Launch | RunSource;
  /** Names the landing branch and its records, for a landing of one part of a backlog. By default the run's name. */
  name?: string;
  /** Any name of a commit. By default the run's base branch. */
  onto?: string;
  only?: number[];
  squash?: boolean;
  withMemory?: boolean;
  /** `false` skips the hooks and the checks. */
  verify?: boolean;
  /** A branch that was pushed grows also when `onto` is another branch than the last time. */
  keepsBranch?: boolean;
  /** Never prompts. A key that wants a passphrase is then a refusal. */
  unattended?: boolean;
  /** For git, hooks and checks. By default the live launch's when unattended, and otherwise this process's. */
  env?: Environment;
  signal?: AbortSignal;
  /** Told what is about to take time. */
  onProgress?: (text: string) => void;
}

export interface LandedCommit {
  /** Empty for the user's own commit, a merge of the base and the memory. */
  iterations: number[];
  commit: string;
  subject: string;
}

export interface Conflict {
  iterations: number[];
  files: string[];
}

export interface Refusal {
  kind: 'conflict' | 'hook' | 'check' | 'setup' | 'signing' | 'identity' | 'busy';
  /** Names the cause and the way on. */
  text: string;
  /** The end of what the hook, the check or the signing program printed. */
  output: string;
  iterations: number[];
  files: string[];
}

export interface Landing {
  /** The repository that has the branch. */
  root: string;
  branch: string;
  onto: string;
  /** The branch's tip; `null` when the base lacks nothing, or the landing was refused. */
  tip: string | null;
  /** All that landings have put on the branch and the base lacks, oldest first. */
  commits: LandedCommit[];
  /** How many of those, at the end, this landing made. */
  added: number;
  /** Iterations that are left out because no critic has passed them. */
  held: number[];
  /** `failed` is a check that fails on the base and in the run too, so it does not count against the landing. */
  checks: { name: string; status: 'passed' | 'failed' }[];
  conflicts: Conflict[];
  /** When set, nothing has changed. */
  refusal: Refusal | null;
}

/** Ends a landing early. `land` returns it as a `Refusal`. */
export class Refused extends Error {
  readonly refusal: Refusal;
  readonly conflicts: Conflict[];

  constructor(kind: Refusal['kind'], text: string, details: Partial<Refusal> & { conflicts?: Conflict[] } = {}) {
    super(text);
    const { conflicts = [], ...rest } = details;
    this.refusal = { kind, text, output: '', iterations: [], files: [], ...rest };
    this.conflicts = conflicts;
  }
}

/** `iteration 3`, or `iterations 3, 4`. */
export function nameIterations(iterations: number[]): string {
  return `${iterations.length === 1 ? 'iteration' : 'iterations'} ${iterations.join(', ')}`;
}
