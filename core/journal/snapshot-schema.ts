import * as z from 'zod';
import { criticAnswerSchema, verdictSchema } from '../answers.ts';
import { ROLES } from '../chain.ts';
import { boardSchema } from '../limits/board.ts';
import { findingSchema } from '../loop/finding.ts';
import { ITERATION_OUTCOMES } from '../loop/iteration-outcome.ts';
import { momentSchema as moment } from '../run/moment.ts';
import { stopReasonSchema } from '../run/stop.ts';
import { stepInputs } from '../steps.ts';
import type { RunView } from './view.ts';

const { array, boolean, number, object, string } = z;
const text = string();
const maybeText = text.nullable();
const amount = number();
const maybeAmount = amount.nullable();
/** One of a set of words that views only compare or print, and that a later release may add to. */
const word = <Word extends string>(): z.ZodType<Word> => z.custom<Word>((value) => typeof value === 'string');

const block = boardSchema.shape.blocks.element;
const reading = boardSchema.shape.usage.element;
const agent = object({ harness: text, model: maybeText, effort: maybeText, account: text });
const outcome = z.enum(ITERATION_OUTCOMES);
const metric = object({ id: text, values: array(amount).min(1) }).nullable();
const wait = object({ reason: stepInputs.noteWait.shape.reason, since: moment, until: moment, after: amount });

const check = object({
  ...{ id: text, name: text, ms: amount, output: text },
  kind: z.enum(['check', 'criterion', 'metric']),
  status: z.enum(['passed', 'failed', 'timeout']),
});

const turnEnd = object({
  ...{ session: maybeText, detail: text, silent: boolean(), ms: amount, asleepMs: amount },
  ...{ outputTokens: amount, sessionOutputTokens: maybeAmount, requests: amount, costUsd: maybeAmount },
  ending: z.enum(['ok', 'limit', 'auth', 'credits', 'transient', 'timeout', 'error', 'lost', 'cut', 'stale']),
  observation: object({
    ...{ agent, at: moment, scope: block.shape.scope, resetsAt: moment.nullable() },
    sign: block.shape.reason.exclude(['reserve']).or(z.literal('worked')).nullable(),
    usage: array(reading.omit({ harness: true, account: true, at: true })),
  }),
});

const turn = object({
  ...{ id: text, n: amount, role: z.enum(ROLES), agent, promptChars: amount, resumes: maybeText, startedAt: moment },
  end: turnEnd.nullable(),
});

const iteration = object({
  ...{ n: amount, launch: text, startedAt: moment, endedAt: moment.nullable(), did: text, fold: maybeText },
  ...{ turns: array(turn), checks: array(check), metric, outcome: outcome.nullable() },
  work: object({
    ...{ from: text, commit: text, files: array(text), fileCount: amount, insertions: amount, deletions: amount },
    ...{ product: boolean(), productTree: text, patchId: maybeText },
  }).nullable(),
  critic: criticAnswerSchema.extend({ by: z.enum(['agent', 'rules', 'stand_in']) }).nullable(),
  ruled: object({
    ...{ verdict: verdictSchema.nullable(), action: z.enum(['keep', 'hold', 'revert']), outcome, foldDue: boolean() },
    ...{ findings: array(findingSchema), reasons: array(text), alongWith: array(amount), restore: maybeText },
    criteria: array(object({ id: text, met: boolean(), evidence: text })),
  }).nullable(),
  record: object({ id: text, title: text, by: z.enum(['agent', 'rules']), folded: boolean() }).nullable(),
});

/** A snapshot as it is read from a memo, where anyone on the cluster may have written anything. */
export const snapshotSchema: z.ZodType<RunView> = object({
  ...{ launch: text, run: text, flow: text, checkout: text, repository: text, owner: text, host: text },
  ...{ branch: maybeText, base: maybeText, summary: text, charterEdited: boolean(), stopping: boolean() },
  ...{ firstLaunchedAt: moment, launchedAt: moment, lastEventAt: moment, refreshedAt: moment },
  ...{ earlierMs: amount, asleepMs: amount, omitted: amount, outputTokens: amount, costUsd: maybeAmount },
  temporal: object({ address: text, namespace: text, workflowId: text, uiUrl: maybeText }),
  pushed: boolean().optional(),
  chains: z.record(z.enum(ROLES), array(agent)),
  stops: object({
    ...{ max_iterations: maybeAmount, max_usage: maybeAmount, max_cost_usd: maybeAmount, max_stuck: maybeAmount },
    ...{ on_done_accepted: maybeAmount, budget: amount.optional() },
    deadline: object({ at: moment, reason: z.enum(['after', 'until']) }).nullable(),
  }),
  metricGoal: z.enum(['max', 'min']).nullable(),
  goal: object({ title: text, mission: text }),
  criteria: array(object({ id: text, text, met: boolean(), checked: boolean(), metIn: maybeAmount, evidence: text })),
  stage: object({ name: z.enum([...ROLES, 'orient', 'checks', 'record']), since: moment }).nullable(),
  turn: turn.nullable(),
  waiting: wait.nullable(),
  pause: z.enum(['asked', 'paused']).nullable(),
  stopped: object({ at: moment, reason: stopReasonSchema }).nullable(),
  fault: object({ step: text, message: text, since: moment, count: amount }).nullable(),
  iterations: array(iteration),
  baseline: object({ checks: array(check), metric, latest: object({ n: amount, metric }) }),
  blocks: array(block.extend({ detail: text })),
  usage: array(reading.extend({ share: amount })),
  waits: array(wait),
  notices: array(
    object({ kind: word<RunView['notices'][number]['kind']>(), n: amount, text, restore: maybeText, at: moment }),
  ),
  steering: array(object({ id: text, at: moment, text, n: maybeAmount })),
  figures: array(object({ path: text, caption: text })),
});
