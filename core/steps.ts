import * as z from 'zod';
import type { Dispatch } from './backlog/orders.ts';
import type { Charter } from './charter/charter.ts';
import { count, momentSchema } from './fields.ts';
import { doneOutcomeSchema, newsSchema, type PullRequestNews } from './forge/state.ts';
import { waitReasonSchema } from './journal/events.ts';
import type { Observation } from './limits/board.ts';
import type { CheckState, Evidence } from './loop/check-state.ts';
import { findingSchema, idSchema } from './loop/finding.ts';
import type { IterationOutcome } from './loop/iteration-outcome.ts';
import type { Pending } from './loop/pending.ts';
import { type Change, type CriterionState, type Opinion, rulingSchema } from './loop/ruling.ts';
import { callSchema, type TurnReport } from './run/call.ts';
import { controlSchema } from './run/control.ts';
import type { Publication } from './run/memo.ts';
import type { Policy } from './run/policy.ts';
import { stopReasonSchema } from './run/stop.ts';

const nothing = z.object({});
const ofIteration = z.object({ iteration: count });
const findings = z.array(findingSchema);
/** `known` is the digest of the snapshot in the memo. A workflow of 0.1.0 leaves it out. */
const ofMemo = z.object({ known: z.string().nullish() });

/**
 * What a workflow may ask of a host. Anyone who can reach the cluster can forge these, so the host parses each one,
 * and none holds a path, a command or unsigned text that reaches an agent.
 */
export const stepInputs = {
  openLaunch: nothing,
  deliver: z.array(controlSchema),
  noteWait: z.object({ until: momentSchema, reason: waitReasonSchema }),
  notePause: nothing,
  awaitJobs: nothing,
  publish: ofMemo,
  closeLaunch: ofMemo.extend({ reason: stopReasonSchema }),

  findHeldWork: nothing,
  orient: ofIteration,
  runChecks: ofIteration.extend({
    call: count,
    baseline: z.boolean(),
    /** The checks that have passed before. */
    guarded: z.array(idSchema),
    /** At a baseline: its tree becomes the metric's control. */
    resetsBest: z.boolean().default(true),
    /** The critic has said "done", so a criterion's check that keeps timing out gets another run. */
    forDone: z.boolean().default(false),
  }),
  actorTurn: callSchema.extend({ findings }),
  commitWork: ofIteration,
  criticTurn: callSchema.extend({ findings, counters: z.object({ noProduct: count, noFrontier: count }) }),
  rulesCritic: ofIteration,
  enforce: ofIteration.extend({ ruling: rulingSchema }),
  scribeTurn: callSchema,
  record: ofIteration,

  watchPullRequest: z.object({ known: z.nullable(newsSchema) }),
  settleDone: ofIteration.extend({ outcome: doneOutcomeSchema }),

  openLoop: nothing,
  round: callSchema,

  openBacklog: nothing,
  dispatchTasks: z.object({ known: z.array(z.string()), status: z.string() }),
  mergeTask: nothing,
  watchTaskPullRequests: nothing,

  enterRound: ofIteration,
  flowAsk: callSchema,
  flowShell: ofIteration.extend({ call: count }),
};

export type StepName = keyof typeof stepInputs;
export type StepInput<Name extends StepName> = z.infer<(typeof stepInputs)[Name]>;

/** Each step's result. */
export interface StepOutputs {
  openLaunch: { policy: Policy; iteration: number; observations: Observation[] };
  /** `accepted` are the ids of the messages that were not refused. */
  deliver: { policy: Policy; accepted: string[] };
  noteWait: null;
  notePause: null;
  awaitJobs: null;
  publish: Publication;
  closeLaunch: Publication;

  findHeldWork: HeldWork | null;
  orient: IterationStart;
  runChecks: Evidence;
  /** `change` and `recorded` are there if the turn's step has also done the one after it. */
  actorTurn: TurnReport & { change?: Change };
  commitWork: Change;
  criticTurn: TurnReport & { opinion: Opinion | null };
  rulesCritic: Opinion;
  enforce: { outcome: IterationOutcome };
  scribeTurn: TurnReport & { valid: boolean; recorded?: StepOutputs['record'] };
  record: { frontierMoved: boolean };

  /** It returns once the news differs from `known`. */
  watchPullRequest: PullRequestNews;
  settleDone: null;

  openLoop: { outputTokens: number; rest: number };
  round: TurnReport;

  openBacklog: null;
  /** It returns once there is an order that is not `known`, or another `status`. */
  dispatchTasks: Dispatch;
  mergeTask: null;
  watchTaskPullRequests: null;

  /** `round`: this one has ended, and another follows. */
  enterRound: { next: 'ask' | 'sh' | 'stuck' } | { next: 'round' | 'done'; fruitless: boolean };
  flowAsk: TurnReport;
  flowShell: null;
}

/** The state at the start of an iteration. */
export interface IterationStart {
  criteria: CriterionState[];
  pending: Pending | null;
  exhaustion: Charter['exhaustion'];
  productTree: string;
  /** Digests of all that the checks and the metric depend on, apart from the actor's work. `null`: there are none. */
  checksKey: string | null;
  metricKey: string | null;
}

/** Work that an earlier launch left unreviewed, with the check results from before it. */
export interface HeldWork extends IterationStart {
  iteration: number;
  change: Change;
  proof: CheckState;
}

/** In ms. On a shared cluster `publish` is open all the time and holds up no work, so it reports less often. */
export function heartbeatTimeoutOf(name: StepName): number {
  return name === 'publish' ? 30_000 : 5000;
}
