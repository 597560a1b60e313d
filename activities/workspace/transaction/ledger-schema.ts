import * as z from 'zod/mini';
import { array, boolean, nullable, number, object, optional, record, string } from 'zod/mini';
import { listOf, openWord, textOrNull } from '../../../core/fields.ts';
import type { GitNote } from '../git/checkout.ts';
import type { Change } from '../git/trees.ts';
import type { LeftOut } from '../user-edits/left-out.ts';

const text = string();

/** Consecutive commits that are all one iteration's own. */
export const spanSchema = object({ from: text, to: text });
export type Span = z.infer<typeof spanSchema>;

const version = nullable(object({ mode: text, id: text }));
const changes: z.ZodMiniType<Change[]> = listOf(object({ path: text, before: version, after: version }));
const logEntries = listOf(object({ commit: text, at: number(), message: text }));
const notes: z.ZodMiniType<GitNote[]> = listOf(
  object({ kind: openWord<GitNote['kind']>(), text, restore: textOrNull }),
);

/** Git's side of the open turn: the refs as the turn found them, and what it may change. */
const windowSchema = object({
  id: text,
  iteration: number(),
  access: z.enum(['write', 'read', 'check']),
  openedAt: number(),
  refs: object({ current: textOrNull, branches: record(text, text), stashes: logEntries }),
  /** The user's uncommitted files inside submodules. Absent when they were not listed. */
  dirtyInSubmodules: optional(array(text)),
  /** Another tree's files stand in for the head's, as a check's control. */
  swap: optional(object({ tree: text, files: changes })),
});
export type TurnWindow = z.infer<typeof windowSchema>;

/**
 * Every change to refs, index and files is first decided and written to the ledger, then applied. After a kill the
 * next step finishes it, so nothing is ever decided from a checkout that is half way between two states.
 */
const planSchema = object({
  decidedAt: number(),
  iteration: number(),
  /** Where the run's branch stands now, and where it goes. */
  branch: nullable(object({ from: textOrNull, to: text })),
  refs: record(text, text),
  /** All of the iteration's spans, when they have changed. */
  spans: nullable(array(spanSchema)),
  /** The checkout is on this other branch, or detached, and must be put on the run's. */
  attach: nullable(object({ from: textOrNull })),
  forgetOperation: boolean(),
  files: changes,
  /** Make the index match the loop's head. */
  resetIndex: boolean(),
  /** The commits of an agent's stashes to drop, and the user's stashes to store again, newest first. */
  stashes: nullable(object({ drop: array(text), store: logEntries })),
});
export type Plan = z.infer<typeof planSchema>;
export type StashEdits = NonNullable<Plan['stashes']>;

/** A merge of the base whose conflicts the actor is resolving. */
const mergeSchema = object({
  iteration: number(),
  /** The base's commit, and the loop's head and `person` from before the merge. */
  tip: text,
  before: text,
  person: textOrNull,
  /** The merge commit, and a commit on it that has the conflict markers. */
  commit: text,
  marked: text,
  files: array(text),
});

const settledSchema = object({
  launch: text,
  dir: text,
  iteration: number(),
  /** The branch asked for, and the one in use: they differ once the user's merge or rebase has held the first. */
  asked: text,
  branch: text,
  base: text,
  head: text,
  /** The tree of `head`. */
  tree: text,
  reviewed: text,
  /** The latest commit that holds the user's changes, an undo or a merge of the base. */
  person: textOrNull,
  /** The actor's uncommitted work, against `head`. */
  partial: changes,
  /** The tree that `partial` makes of the tree `on`, so as not to build it again. */
  withPartial: optional(object({ on: text, tree: text })),
  turn: z._default(nullable(windowSchema), null),
  merge: z._default(nullable(mergeSchema), null),
  /** Every change to the working tree up to this time is in `head` or `partial`, or was undone. */
  scannedAt: z._default(number(), 0),
  leftOut: z._default(record(text, array(text)), {}) as z.ZodMiniType<LeftOut>,
  ignored: listOf(text),
  /** Files that were the user's alone before an agent committed them. No revert deletes these. */
  spared: listOf(text),
  /** Notes that the next `openTurn` or `closeTurn` returns. */
  untold: notes,
  /** What the latest calls returned, by key, for their repeats. */
  answers: listOf(z.tuple([text, z.unknown()])),
  /** What this launch began with, once it has. */
  opened: optional(object({ base: text, continued: boolean(), notes })),
});

/** What the loop knows of the checkout. It is kept where no agent's git command reaches. */
export interface Ledger extends z.infer<typeof settledSchema> {
  /** Decided, but perhaps not yet applied. */
  pending: { plan: Plan; next: Ledger } | null;
}

export const ledgerSchema: z.ZodMiniType<Ledger> = z.extend(settledSchema, {
  pending: z._default(nullable(object({ plan: planSchema, next: z.lazy(() => ledgerSchema) })), null),
});
