// What the journal keeps of a backlog and its tasks.

import * as z from 'zod/mini';
import { flagOrFalse, listOf, momentSchema, numberOrNull, textOrNull } from '../fields.ts';
import { pullRequestSchema } from '../forge/state.ts';

const tally = z._default(z.number(), 0);
const momentOrNull = z._default(z.nullable(momentSchema), null);

/** `blocked`: it comes after a task that has failed. A task that a stop cut short is `queued` again. */
const taskStateSchema = z.enum(['queued', 'running', 'done', 'failed', 'blocked']);
export type TaskState = z.infer<typeof taskStateSchema>;

/** What a running task is at. In the last two its own run has ended, with an accepted "done". */
const taskStageSchema = z.enum([
  'starting',
  'actor',
  'checks',
  'critic',
  'scribe',
  'waiting',
  'paused',
  'merge_queue',
  'merging',
]);
export type TaskStage = z.infer<typeof taskStageSchema>;

/** Where the tasks come from: a file, from the root of the checkout if it is inside, or the issues with a label. */
export const taskSourceSchema = z.object({ kind: z.enum(['file', 'issues']), name: z.string() });
export type TaskSource = z.infer<typeof taskSourceSchema>;

/** A task as a launch lists it. Its description and its checks stay out of the journal. */
export const listedTaskSchema = z.object({
  id: z.string(),
  /** With an `issue`, a stranger's text. */
  title: z.string(),
  after: listOf(z.string()),
  issue: z._default(z.nullable(z.object({ number: z.number(), url: z.string() })), null),
  /** The list itself says that it is done. */
  ticked: flagOrFalse,
});
export type ListedTask = z.infer<typeof listedTaskSchema>;

/** A copy of what the journal of the task's run has, and what only the backlog knows. */
const taskPullRequestSchema = z.extend(pullRequestSchema, {
  /** The launch that last looked at it, the task's latest iteration of the backlog then, and the latest to be pushed. */
  launch: textOrNull,
  arrival: tally,
  pushed: tally,
  /** Tasks without which its change does not apply or pass, although it does not come after them. */
  buildsOn: listOf(z.string()),
  /** The branch that it was last landed on. */
  target: textOrNull,
  /** There is feedback of this kind that no actor has had. */
  unread: z._default(z.nullable(z.enum(['job', 'comment'])), null),
});
export type TaskPullRequest = z.infer<typeof taskPullRequestSchema>;

export function noTaskPullRequest(): TaskPullRequest {
  return z.parse(taskPullRequestSchema, {});
}

/** All that changes about a task. */
export const taskProgressSchema = z.object({
  state: z._default(taskStateSchema, 'queued'),
  /** `null` unless it is running. */
  stage: z._default(z.nullable(taskStageSchema), null),
  /** A sentence: why it has failed or is blocked, or why the merge queue has sent it back. */
  reason: textOrNull,
  /** Its own run's name, id and branch. `null` until it first starts. */
  run: textOrNull,
  runId: textOrNull,
  branch: textOrNull,
  /** It has no `url` until one is open. */
  pullRequest: z._default(z.nullable(taskPullRequestSchema), null),
  startedAt: momentOrNull,
  endedAt: momentOrNull,
  /** What its run has begun and spent, over all its launches. The backlog's own totals include it. */
  iterations: tally,
  outputTokens: tally,
  costUsd: numberOrNull,
  /** How often, in this launch, the merge queue has sent it back to its actor. */
  sentBack: tally,
  /** How often, in this launch, its run has ended for no reason of its own, and was started again. */
  restarts: tally,
  /** What its run needs of the user, apart from the blocks that all tasks share. */
  needs: listOf(z.object({ kind: z.string(), text: z.string(), command: textOrNull })),
  /** The names of its run's jobs that are running. */
  jobs: listOf(z.string()),
  /** The backlog's iteration that brought its work in, or recorded its failure. */
  n: numberOrNull,
});
export type TaskProgress = z.infer<typeof taskProgressSchema>;

export const taskViewSchema = z.extend(listedTaskSchema, taskProgressSchema.shape);
export type TaskView = Readonly<z.infer<typeof taskViewSchema>>;

export const backlogViewSchema = z.object({
  source: taskSourceSchema,
  /** Of all the tasks, also those that a snapshot leaves out. */
  counts: z.object({ queued: tally, running: tally, done: tally, failed: tally, blocked: tally }),
  /** The iterations that the tasks have begun in this launch. */
  worked: tally,
  /** Tasks that arrived and are no longer listed. One that is listed again is still done. */
  unlisted: listOf(z.object({ id: z.string(), n: z.number() })),
  /** The latest message of each kind in this launch, oldest first, to be passed on to the tasks. */
  controls: listOf(z.object({ id: z.string(), kind: z.enum(['pause', 'resume', 'refresh']), at: momentSchema })),
});

/** Which task a run is. `run` and `runId` are the backlog's. */
export const taskOfSchema = z.object({ id: z.string(), run: z.string(), runId: z.string() });

/** The progress of a task that has never started. */
export function noProgress(): TaskProgress {
  return z.parse(taskProgressSchema, {});
}

/** Whether the task's work is on the backlog's branch. One that is only ticked in the list is done too, but has none. */
export function hasArrived({ state, n }: Pick<TaskProgress, 'state' | 'n'>): boolean {
  return state === 'done' && n !== null;
}
