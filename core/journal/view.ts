import * as z from 'zod/mini';
import { array, boolean, extend, nullable, number, object, string } from 'zod/mini';
import { backlogViewSchema, taskViewSchema } from '../backlog/state.ts';
import { ROLES } from '../chain.ts';
import { flagOrFalse, listOf, momentSchema, numberOrNull, textOrNull } from '../fields.ts';
import { feedbackSchema, pullRequestSchema } from '../forge/state.ts';
import { jobSchema } from '../job.ts';
import { blockSchema, usageReadingSchema } from '../limits/board.ts';
import { stopReasonSchema } from '../run/stop.ts';
import { refusalSchema } from '../sandbox/refusal.ts';
import {
  baseBlockedSchema,
  checkEntrySchema,
  criterionEntrySchema,
  criticKindSchema,
  launchedSchema,
  mergeSchema,
  metricEntrySchema,
  noticeSchema,
  outcomeSchema,
  recordedSchema,
  ruledSchema,
  settingsSchema,
  storedAnswerSchema,
  turnEndSchema,
  turnStartSchema,
  waitReasonSchema,
  workSchema,
} from './events.ts';

const text = string();
const amount = number();
const moment = momentSchema;

const criterionViewSchema = extend(criterionEntrySchema, {
  /** The iteration that met it; `null` if it is open, or was met from the start. */
  metIn: numberOrNull,
  evidence: text,
  /** A critic has found a defect that its check misses. */
  heldOpen: flagOrFalse,
});

/** `until` is the planned end while it lasts, and the true end afterwards. `after` is the last iteration to end before it. */
const waitSchema = object({ reason: waitReasonSchema, since: moment, until: moment, after: amount });

const turnViewSchema = extend(turnStartSchema, { n: amount, startedAt: moment, end: nullable(turnEndSchema) });

const iterationViewSchema = object({
  n: amount,
  launch: text,
  startedAt: moment,
  endedAt: nullable(moment),
  /** Every try of every role, in order. */
  turns: array(turnViewSchema),
  work: nullable(workSchema),
  /** Its unit was to resolve this merge of the base. */
  merge: z._default(nullable(mergeSchema), null),
  checks: array(checkEntrySchema),
  metric: nullable(metricEntrySchema),
  critic: nullable(extend(storedAnswerSchema, { by: criticKindSchema })),
  ruled: nullable(ruledSchema),
  /** It changes from `held` when a later critic passes or rejects the work. */
  outcome: nullable(outcomeSchema),
  /** Its outcome became `reverted` by the user's own edit, or by `undo`. */
  revertedByUser: flagOrFalse,
  /** What happened, in a line: the critic's words, else the record's title or a round's last words. */
  did: text,
  record: nullable(object({ id: text, title: text, by: recordedSchema.shape.by, folded: boolean() })),
  /** In a backlog, the task that it brought in, or whose failure it recorded. */
  task: z.optional(text),
  /** The fold that was written with its record. */
  fold: textOrNull,
});

/** A request to undo iteration `n`, and what came of it. */
const undoViewSchema = object({
  id: text,
  at: moment,
  n: amount,
  reason: text,
  /** The last iteration to end before it was carried out or refused. `null` while it waits. */
  after: numberOrNull,
  /** `n`, and those that are one change with it. Empty unless it was carried out. */
  iterations: listOf(amount),
  restore: textOrNull,
  problem: textOrNull,
});

/** Where a user's flow is in its latest round. */
const userFlowSchema = object({
  /** The copy of its file that the next round runs, and the one that this round does. */
  adopted: text,
  copy: text,
  restarts: amount,
  calls: array(
    object({
      kind: z.enum(['ask', 'sh']),
      digest: text,
      summary: text,
      since: moment,
      result: nullable(object({ id: text, code: amount })),
    }),
  ),
  stuck: nullable(object({ n: amount, problem: text, agentFailed: z.optional(boolean()) })),
  returned: nullable(object({ n: amount, done: boolean() })),
});

/**
 * The one reduction of a run's journal, over all its launches. It is parsed when it comes from a workflow's memo,
 * where anyone on the cluster may have written anything, and an older release may have left new fields out.
 */
export const runViewSchema = object({
  ...launchedSchema.shape,
  ...settingsSchema.shape,
  firstLaunchedAt: moment,
  launchedAt: moment,
  lastEventAt: moment,
  /** Time from launch to stop, summed over the earlier launches. */
  earlierMs: amount,
  goal: object({ title: text, mission: text }),
  criteria: array(criterionViewSchema),

  stage: nullable(object({ name: z.enum([...ROLES, 'orient', 'checks', 'record']), since: moment })),
  /** The turn that is running. It is also in its iteration's list. */
  turn: nullable(turnViewSchema),
  waiting: nullable(waitSchema),
  /** `asked` until the iteration in flight has ended. */
  pause: nullable(z.enum(['asked', 'paused'])),
  stopping: boolean(),
  stopped: nullable(object({ at: moment, reason: stopReasonSchema })),
  /** A step that keeps failing. It stays until that step succeeds. */
  fault: nullable(object({ step: text, message: text, since: moment, count: amount })),
  /** On a pool: the last iteration that the remote has, and where the rest is and why, if a push failed. */
  push: z.optional(object({ through: amount, problem: textOrNull })),

  /** Oldest first. The last may be in flight. */
  iterations: array(iterationViewSchema),
  /** How many earlier iterations a snapshot leaves out. */
  omitted: amount,
  /** The latest baseline of the checks, and the first of the metric. The latest was taken as iteration `n` began. */
  baseline: object({
    checks: array(checkEntrySchema),
    metric: nullable(metricEntrySchema),
    latest: object({ n: amount, metric: nullable(metricEntrySchema) }),
    /** The latest that set the metric's control. */
    best: z._default(nullable(object({ n: amount, metric: metricEntrySchema })), null),
    /** The names of the checks that have flaked at any baseline. */
    flaky: listOf(text),
  }),

  blocks: array(extend(blockSchema, { detail: text })),
  refreshedAt: moment,
  /** When `config apply` last took effect. */
  appliedAt: z._default(moment, 0),
  /** `share` is how much of the window was used while this run watched it, over all its resets. */
  usage: array(extend(usageReadingSchema, { share: amount })),
  outputTokens: amount,
  /** `null` while no harness has reported a cost. */
  costUsd: numberOrNull,
  asleepMs: amount,
  waits: array(waitSchema),

  /** What the sandbox has refused in this launch. `n` is the last iteration in which it did. */
  refusals: listOf(extend(refusalSchema, { n: amount })),
  notices: array(extend(noticeSchema, { at: moment })),
  /** `n` is the iteration whose actor got the message, or `null` while it waits for one. */
  steering: array(object({ id: text, at: moment, text, n: numberOrNull })),
  undos: listOf(undoViewSchema),
  jobs: listOf(jobSchema),
  /** When this launch last merged its base in, and why it cannot now. */
  baseMergedAt: z._default(moment, 0),
  baseBlocked: baseBlockedSchema,
  pullRequest: z._default(nullable(pullRequestSchema), null),
  /** `n` is the iteration whose actor was given it. */
  feedback: listOf(extend(feedbackSchema, { n: numberOrNull })),
  /** The last iteration whose "done" has finished waiting for CI. */
  doneSettled: numberOrNull,
  /** Only a backlog has them, in the order of its list. Its iterations are the tasks that have arrived or failed. */
  backlog: z._default(nullable(backlogViewSchema), null),
  tasks: listOf(taskViewSchema),
  userFlow: z.optional(userFlowSchema),
  /** An edit to the charter file has been set aside, and not adopted. */
  charterEdited: boolean(),
  summary: text,
  figures: recordedSchema.shape.figures,
});

/**
 * What a run's machine knows to be in its way, and the journal does not. `host`: the server or the worker keeps
 * ending, or the cluster does not answer. `lost`: the launch cannot go on. `cause` is one or more sentences.
 */
export interface Outage {
  kind: 'host' | 'lost';
  cause: string;
}

/** `outage` is added by a reader on the run's machine, and is never stored. */
export type RunView = Readonly<z.infer<typeof runViewSchema> & { outage?: Outage }>;
export type IterationView = Readonly<z.infer<typeof iterationViewSchema>>;
export type TurnView = Readonly<z.infer<typeof turnViewSchema>>;
export type CriterionView = Readonly<z.infer<typeof criterionViewSchema>>;
export type MergeView = Readonly<z.infer<typeof mergeSchema>>;
export type UndoView = Readonly<z.infer<typeof undoViewSchema>>;
export type Wait = Readonly<z.infer<typeof waitSchema>>;

/** Only the reduction changes a view, and only its own copy. */
export type ViewDraft = z.infer<typeof runViewSchema>;
export type IterationDraft = z.infer<typeof iterationViewSchema>;
