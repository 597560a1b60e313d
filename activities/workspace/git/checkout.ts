import type { Secret } from '../../../core/secrets/variables.ts';

/** Where a run works, and which paths it protects there. */
export interface Checkout {
  /** The root of the working tree. */
  dir: string;
  run: string;
  branch: string;
  launch: string;
  /** A folder for this layer alone, outside the repository, that lasts from one launch to the next. */
  stateDir: string;
  /** Relative to `dir`. */
  charterPath: string;
  /** Globs that no agent may change. */
  protect: string[];
  /** Globs whose changes are not progress on the product. */
  bookkeeping: string[];
  /** What must be kept out of commits. */
  secrets: Secret[];
}

/** Something that happened to the checkout, to be reported to the agents and the user. */
export interface GitNote {
  kind: 'person_edit' | 'restored' | 'charter_edit' | 'undone' | 'repaired' | 'left_out' | 'secret' | 'submodule';
  text: string;
  /** The command that brings back what was set aside. */
  restore: string | null;
}

/** Only a `write` turn's changes are kept. A `read` turn's are undone with a note, and a `check`'s silently. */
export type Access = 'write' | 'read' | 'check';
