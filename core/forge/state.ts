// What the journal keeps of a run's pull request.

import * as z from 'zod/mini';
import { flagOrFalse, listOf, momentSchema, numberOrNull, textOrNull } from '../fields.ts';

const problemSchema = z.object({
  /**
   * `down` and `limited` pass by themselves. `blocked` lasts until the user acts. `manual`: the branch is pushed, and
   * the pull request cannot be opened from here.
   */
  kind: z.enum(['down', 'limited', 'blocked', 'manual']),
  text: z.string(),
  since: momentSchema,
  /** Under a rate limit, no request is sent before this. */
  until: numberOrNull,
});
export type ForgeProblem = z.infer<typeof problemSchema>;

/** A forge that has been down for this long is worth a look. */
const LONG_OUTAGE_MS = 60 * 60_000;

/** Whether it is worth telling the user while the run is live. */
export function isLasting({ kind, since }: ForgeProblem, now: number): boolean {
  return kind === 'blocked' || (kind === 'down' && now - since >= LONG_OUTAGE_MS);
}

export const pullRequestSchema = z.object({
  /** The landing branch, the branch that it is meant for, and the commit that the remote has. */
  branch: textOrNull,
  base: textOrNull,
  head: textOrNull,
  /** Since when CI could have been running on `head`. */
  headSince: z._default(momentSchema, 0),
  /** A digest of the kept work that was last landed and pushed, and the last iteration that had ended by then. */
  work: textOrNull,
  through: z._default(z.number(), 0),

  /** All `null` until a pull request is open for `branch`. */
  number: numberOrNull,
  url: textOrNull,
  state: z._default(z.nullable(z.enum(['open', 'merged', 'closed'])), null),

  /** On `head`. `failed` names the jobs, and `hasCi` says that some commit has had one. */
  ci: z._default(z.nullable(z.enum(['none', 'pending', 'passed', 'failed'])), null),
  failed: listOf(z.string()),
  hasCi: flagOrFalse,
  problem: z._default(z.nullable(problemSchema), null),
});
export type PullRequestState = z.infer<typeof pullRequestSchema>;

export function noPullRequest(): PullRequestState {
  return z.parse(pullRequestSchema, {});
}

/** `pullRequest` in JSON. Scripts rely on these names: add to them, and change none. */
export function pullRequestJson(pull: PullRequestState | null): object | null {
  if (!pull?.url) return null;
  const { number, url, state, branch, base, head, ci, failed } = pull;
  return { number, url, state, branch, base, head, ci, failedJobs: failed };
}

/** Something that came back from the pull request. Only a failed job and a writer's comment reach an agent. */
export const feedbackSchema = z.object({
  id: z.string(),
  kind: z.enum(['job', 'comment', 'ignored']),
  /** The job's name, or who wrote and where. */
  title: z.string(),
  text: z.string(),
  /** The pull request, and its `head` and `through` when this was read. */
  number: z.number(),
  head: z.string(),
  through: z.number(),
});
export type Feedback = z.infer<typeof feedbackSchema>;

/** What a workflow knows of the pull request. */
export const newsSchema = z.object({
  /** The last iteration to have ended before the latest look. */
  through: z.number(),
  /** `clear`: it has passed, or there is nothing to wait for. */
  ci: z.enum(['pending', 'red', 'clear']),
  /** There is feedback that no actor has had. */
  unread: z.boolean(),
});
export type PullRequestNews = z.infer<typeof newsSchema>;

/** How the wait of an accepted "done" ended. It stands after `clear` and `timeout`. */
export const doneOutcomeSchema = z.enum(['clear', 'timeout', 'red', 'feedback']);
export type DoneOutcome = z.infer<typeof doneOutcomeSchema>;

export function doneStands(outcome: DoneOutcome): boolean {
  return outcome === 'clear' || outcome === 'timeout';
}
