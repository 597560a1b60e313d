// The journal's events. `n` is an iteration's number. A reader skips types and fields that it does not know, and a
// new field needs a default, for the lines that older releases wrote.

import * as z from 'zod/mini';
import { array, boolean, nullable, number, object, optional, string } from 'zod/mini';
import { listedTaskSchema, taskOfSchema, taskProgressSchema, taskSourceSchema } from '../backlog/state.ts';
import { ROLES } from '../chain.ts';
import { agentSchema, perRole } from '../chain-schema.ts';
import { flagOrFalse, listOf, momentSchema, numberOrNull, openWord, textOrNull } from '../fields.ts';
import { feedbackSchema, pullRequestSchema } from '../forge/state.ts';
import { jobEndSchema, jobStartSchema } from '../job.ts';
import { blockReasonSchema, blockSchema, observationSchema, usageReadingSchema } from '../limits/board.ts';
import { findingSchema } from '../loop/finding.ts';
import { ITERATION_OUTCOMES } from '../loop/iteration-outcome.ts';
import { verdictSchema } from '../loop/verdict.ts';
import type { Control } from '../run/control.ts';
import { stopsSchema } from '../run/policy.ts';
import { stopReasonSchema } from '../run/stop.ts';
import { refusalSchema } from '../sandbox/refusal.ts';

const text = string();
const amount = number();
/** Display-only fields are optional, so a missing one never skips a line. */
const words = z._default(text, '');
const tally = z._default(amount, 0);

export const launchedSchema = object({
  launch: text,
  run: text,
  flow: text,
  /** The folder that the agents work in. */
  checkout: text,
  repository: words,
  owner: words,
  host: words,
  /** Both `null` for a flow that does not commit. `base` is the commit at which the branch began. */
  branch: textOrNull,
  base: textOrNull,
  /** The name of the branch that it began from. 0.1.0 stored none: read it through `findBase`. */
  baseBranch: optional(text),
  /** A pool's worker pushes the branch to `repository`, and its own clone does not last. */
  pushed: optional(boolean()),
  /** Only for the run of a backlog's task. */
  task: optional(taskOfSchema),
  temporal: object({ address: text, namespace: text, workflowId: text, uiUrl: textOrNull }),
});
export type Launched = z.infer<typeof launchedSchema>;

export const settingsSchema = object({
  chains: perRole(array(agentSchema)),
  stops: stopsSchema,
  /** Which way the metric should move. */
  metricGoal: z._default(nullable(z.enum(['max', 'min'])), null),
  /** What the sandbox has been told to allow. `null`: there is none. */
  sandbox: z._default(nullable(object({ network: listOf(text), write: listOf(text) })), null),
  keepsPullRequest: optional(boolean()),
});
export type Settings = z.infer<typeof settingsSchema>;

export const criterionEntrySchema = object({ id: text, text, met: boolean(), checked: flagOrFalse });
export type CriterionEntry = z.infer<typeof criterionEntrySchema>;

export const turnStartSchema = object({
  /** The turn's folder, below the run's `turns/`: `<launch>/<n>-<role>-<call>/<try>`. */
  id: text,
  role: z.enum(ROLES),
  agent: agentSchema,
  promptChars: tally,
  /** The session that it continues. */
  resumes: textOrNull,
  /** What a user's flow calls its session. */
  sessionName: optional(text),
});

export const turnEndSchema = object({
  /** `lost`: its supervisor died. `cut`: it was killed externally. `stale`: its session could not resume. */
  ending: z.enum(['ok', 'limit', 'auth', 'credits', 'transient', 'timeout', 'error', 'lost', 'cut', 'stale']),
  detail: words,
  silent: flagOrFalse,
  /** Time awake, and time asleep. */
  ms: amount,
  asleepMs: tally,
  session: textOrNull,
  outputTokens: tally,
  sessionOutputTokens: numberOrNull,
  requests: tally,
  costUsd: numberOrNull,
  observation: observationSchema,
});
export type TurnEnd = z.infer<typeof turnEndSchema>;

/** An iteration's own change: the commits after `from`, up to `commit`. */
export const workSchema = object({
  from: text,
  commit: text,
  files: listOf(text),
  fileCount: tally,
  insertions: tally,
  deletions: tally,
  product: flagOrFalse,
  productTree: words,
  patchId: textOrNull,
});
export type WorkEntry = z.infer<typeof workSchema>;

/** A merge of `commits` new commits of the base `name`, up to `commit`, that conflicts in `files`. */
export const mergeSchema = object({ name: text, commit: text, commits: tally, files: listOf(text) });

/** Why the run cannot follow its base. */
export const baseBlockedSchema = z._default(nullable(object({ name: text, reason: text })), null);

const checkStatusSchema = z.enum(['passed', 'failed', 'timeout']);

export const checkEntrySchema = object({
  id: text,
  kind: z.enum(['check', 'criterion', 'metric']),
  name: text,
  status: checkStatusSchema,
  /** How it did without the change. It is run there only when it has passed before, and does not now. */
  control: z._default(nullable(checkStatusSchema), null),
  /** It both passed and failed on one tree. */
  flaky: flagOrFalse,
  /** It keeps timing out, so it was not run, and counts as another timeout. */
  skipped: flagOrFalse,
  ms: amount,
  /** The end of its output, when it did not pass. */
  output: words,
});
export type CheckEntry = z.infer<typeof checkEntrySchema>;

export const metricEntrySchema = object({
  id: text,
  values: array(amount).check(z.minLength(1)),
  /** The readings of the best kept tree that were taken in turn with `values`, and how the two compare. */
  control: listOf(amount),
  direction: z._default(nullable(z.enum(['better', 'same', 'worse'])), null),
  /** Set when later changes are compared with this tree, should it stay. `userCommit` is the user's latest in it. */
  best: z._default(nullable(object({ tree: text, userCommit: textOrNull })), null),
});
export type MetricEntry = z.infer<typeof metricEntrySchema>;

export const criticKindSchema = z.enum(['agent', 'rules', 'stand_in']);

export const storedAnswerSchema = object({
  verdict: verdictSchema,
  ...{ reason: words, reply: words, did: words, doing: words, question: words, fix_first: words },
  /** The answer to `question`. Older releases had it in `reply`. */
  decision: words,
  met: listOf(text),
  unmet: listOf(text),
});

export const outcomeSchema = z.enum(ITERATION_OUTCOMES);

export const ruledSchema = object({
  /** `null` when the run stopped before any verdict. */
  verdict: nullable(verdictSchema),
  action: z.enum(['keep', 'hold', 'revert']),
  findings: listOf(findingSchema),
  /** The findings in words. */
  reasons: listOf(text),
  outcome: outcomeSchema,
  /** Earlier iterations, held until now, that are kept or reverted with this one. */
  alongWith: listOf(amount),
  /** The command that brings reverted work back. */
  restore: textOrNull,
  /** The criteria whose state changes in the memory. `earlier`: it was met before this iteration, which gets no credit. */
  criteria: listOf(object({ id: text, met: boolean(), evidence: text, earlier: flagOrFalse })),
  /** All the criteria that a critic holds open although their checks pass. `null`: no change. */
  heldOpen: z._default(nullable(array(text)), null),
  /**
   * What the memory should learn from work that was not kept: the idea is wrong, or it has a defect that can be fixed,
   * or a check failed with and without it. `null` when there is nothing against the work.
   */
  lesson: z._default(nullable(z.enum(['do_not_retry', 'fix_and_resubmit', 'unknown'])), null),
  foldDue: flagOrFalse,
});
export type Ruled = z.infer<typeof ruledSchema>;

export const recordedSchema = object({
  record: text,
  title: text,
  by: z._default(z.enum(['agent', 'rules']), 'agent'),
  fold: nullable(object({ id: text, folded: array(text) })),
  summary: words,
  figures: listOf(object({ path: text, caption: text })),
});
export type Recorded = z.infer<typeof recordedSchema>;

export const waitReasonSchema = z.enum([...blockReasonSchema.options, 'idle', 'backoff', 'rest', 'ci', 'job']);
export type WaitReason = z.infer<typeof waitReasonSchema>;

type NoticeKind =
  | 'person_edit'
  | 'restored'
  | 'charter_edit'
  | 'undone'
  | 'repaired'
  | 'left_out'
  | 'moved'
  | 'merged'
  | 'fetch_failed'
  | 'weakened_tests'
  | 'submodule'
  | 'kept_clone'
  | 'cleaned'
  | 'secret'
  | 'looping'
  | 'escalated'
  | 'already_met'
  | 'bad_answer'
  | 'denied'
  | 'memory'
  | 'pushed'
  | 'push_failed'
  | 'steering'
  | 'pull_request'
  | 'refused';

/** A one-sentence message for the user. */
export const noticeSchema = object({
  kind: openWord<NoticeKind>(),
  n: amount,
  text,
  /** The command that brings back what was set aside. */
  restore: textOrNull,
  /** Of a `charter_edit`: the turn during which the file was written, or `null` between turns. Absent if not known. */
  editedIn: optional(nullable(object({ role: z.enum(ROLES), n: amount }))),
});
export type Notice = z.infer<typeof noticeSchema>;

const header = {
  v: amount,
  at: momentSchema,
  /** A step that is repeated writes no second line with the same key. */
  key: optional(text),
  /** The line was redacted. This names the file, on the host that wrote it, that has the line as it was. */
  original: optional(text),
};

function line<Type extends string, Shape extends z.core.$ZodLooseShape>(
  type: Type,
  shape: Shape,
): z.ZodMiniObject<typeof header & { type: z.ZodMiniLiteral<Type> } & Shape> {
  return object({ ...header, type: z.literal(type), ...shape }) as never;
}

const n = amount;
export const journalLineSchema = z.discriminatedUnion('type', [
  line('launched', { ...launchedSchema.shape, ...settingsSchema.shape }),
  line('settings', settingsSchema.shape),
  line('charter', { title: text, mission: words, criteria: array(criterionEntrySchema) }),
  line('moved', { checkout: text, branch: text }),
  line('iteration_started', { n }),
  line('steered', { n, ids: array(text) }),
  line('turn_started', { n, ...turnStartSchema.shape }),
  line('turn_ended', { n, id: text, ...turnEndSchema.shape }),
  // A backlog has no turns of its own that would give a block's `detail`.
  line('blocks', { blocks: array(z.extend(blockSchema, { detail: optional(text) })) }),
  line('work', { n, work: workSchema }),
  line('checking', {}),
  line('checked', { n, baseline: boolean(), checks: array(checkEntrySchema), metric: nullable(metricEntrySchema) }),
  line('judged', { n, by: criticKindSchema, answer: storedAnswerSchema }),
  line('ruled', { n, ...ruledSchema.shape }),
  line('recorded', { n, ...recordedSchema.shape }),
  line('iteration_ended', { n, outcome: optional(outcomeSchema), did: optional(text) }),
  // The user took iteration `n`'s work out of the tree, which reopens these criteria.
  line('user_reverted', { n, criteria: listOf(text) }),
  // The `undo` message `id` has taken out these iterations' work, or could not, for the `problem`.
  line('undone', { id: text, iterations: listOf(n), criteria: listOf(text), restore: textOrNull, problem: textOrNull }),
  // Iteration `n`'s unit is to resolve a merge of the base.
  line('merging', { n, merge: mergeSchema }),
  line('base_merged', { commit: text }),
  line('base_blocked', { blocked: baseBlockedSchema }),
  line('iteration_dropped', { n }),
  line('waiting', { until: momentSchema, reason: waitReasonSchema }),
  line('paused', {}),
  line('control', { id: text, kind: openWord<Control['kind']>(), text: optional(text), iteration: optional(n) }),
  line('notice', noticeSchema.shape),
  line('sandbox_refused', { n, role: text, refusals: array(refusalSchema) }),
  line('slept', { ms: amount }),
  line('fault', { step: text, message: text }),
  /** The step that was failing has got past its fault. */
  line('recovered', {}),
  /** A pool's worker tried to push everything up to iteration `n`. */
  line('push', { n, problem: textOrNull }),
  line('pull_request', { pullRequest: pullRequestSchema }),
  line('feedback', { feedback: feedbackSchema }),
  line('feedback_given', { n, ids: array(text) }),
  /** Iteration `n`'s accepted "done" has waited for CI. With an objection, it is rejected after all. */
  line('done_settled', { n, objection: textOrNull }),
  // A backlog's launch lists its tasks. Then each line gives all of one task's progress; `index` is its place in the list.
  line('tasks', { source: taskSourceSchema, tasks: array(listedTaskSchema) }),
  line('task', { id: text, index: amount, progress: taskProgressSchema }),
  /** What the turns of a backlog's tasks have read of the usage windows. */
  line('usage', { readings: array(usageReadingSchema) }),
  // A user's flow. `id` names the copy of its file; a call's digest; the turn that has the call's result.
  line('flow_adopted', { id: text }),
  line('flow_call', { n, kind: z.enum(['ask', 'sh']), id: text, summary: words }),
  line('flow_result', { n, id: text, code: amount }),
  line('flow_returned', { n, done: boolean() }),
  // `agentFailed`: the agent's turns failed, and the flow's code is not at fault.
  line('flow_stuck', { n, problem: text, agentFailed: optional(boolean()) }),
  line('job_started', { job: jobStartSchema }),
  line('job_awaited', { id: text }),
  line('job_ended', { id: text, end: jobEndSchema }),
  /** `clean --refs --force` has removed these refs, so the commands that restore from them no longer work. */
  line('saved_work_removed', { refs: listOf(text) }),
  line('stopped', { reason: stopReasonSchema }),
]);
export type JournalLine = z.infer<typeof journalLineSchema>;
export type LineOf<Type> = Extract<JournalLine, { type: Type }>;

type WithoutHeader<Line> = Line extends unknown ? Omit<Line, keyof typeof header> : never;
export type JournalEvent = WithoutHeader<JournalLine>;
