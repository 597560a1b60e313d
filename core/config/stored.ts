// A `Config` as a launch stores it. Each default is what a run that was launched before the key existed goes on with.

import * as z from 'zod/mini';
import { chainEntrySchema } from '../chain-schema.ts';
import { flagOrFalse, listOf, numberOrNull, openWord, textOrNull } from '../fields.ts';

/** The events that send an alert unless the config says otherwise. */
export const USUAL_TRIGGERS = [
  'needs_human',
  'stopped',
  'limited',
  'stuck',
  'looping',
  'engine_error',
  'silent',
  'done_accepted',
] as const;
export type Trigger = (typeof USUAL_TRIGGERS)[number] | 'reject' | 'revise';

const amount = (value: number): z.ZodMiniType<number> => z._default(z.number(), value);
const amountOrOff = (value: number | null): z.ZodMiniType<number | null> => z._default(z.nullable(z.number()), value);
const flagOrTrue = z._default(z.boolean(), true);
const texts = (...values: string[]): z.ZodMiniType<string[]> => z._default(z.array(z.string()), values);
const MINUTE = 60_000;

function section<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodMiniPrefault<z.ZodMiniObject<Shape>> {
  return z.prefault(z.object(shape), {} as never);
}

/** The return type is inferred because `RoleConfig` is made from it. */
function role(timeout: number, idleTimeout: number | null) {
  return section({
    ...chainEntrySchema.shape,
    /** With `null`, the chain is the harnesses that are logged in. */
    harness: textOrNull,
    timeout: amountOrOff(timeout),
    idle_timeout: amountOrOff(idleTimeout),
    resume_for: amount(1),
    keep_background: flagOrFalse,
    fallback: listOf(chainEntrySchema),
  });
}

export const storedCounts = {
  max_iterations: numberOrNull,
  max_usage: numberOrNull,
  max_cost_usd: numberOrNull,
  on_done_accepted: numberOrNull,
  max_stuck: numberOrNull,
};

export const storedLimits = section({
  cooldown: amount(30 * MINUTE),
  max_cooldown: amount(180 * MINUTE),
  transient_strikes: amountOrOff(3),
  reserve: z._default(z.record(z.string(), z.number()), {}),
  grace: amount(15_000),
  backoff: z._default(z.array(z.number()), [5000, MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE]),
  allow_overage: flagOrFalse,
  billing: z._default(z.enum(['auto', 'api']), 'auto'),
});

export const storedLoop = {
  product_after: amountOrOff(8),
  frontier_after: amountOrOff(30),
  escalate_every: amountOrOff(5),
  rotate: flagOrTrue,
};

export const storedMetric = { goal: z.enum(['max', 'min']), margin: numberOrNull, require_gain: flagOrFalse };

export const storedConfigSchema = section({
  run: z._default(z.string(), 'run'),
  goal: z._default(z.string(), '.ouroboros/goal.md'),
  critic: z._default(z.enum(['agent', 'rules']), 'agent'),
  scribe: z._default(z.enum(['agent', 'critic', 'rules']), 'agent'),
  idle_interval: amount(30 * MINUTE),
  memory_max: numberOrNull,
  retention: numberOrNull,
  roles: section({
    actor: role(45 * MINUTE, 15 * MINUTE),
    critic: role(10 * MINUTE, null),
    scribe: role(20 * MINUTE, null),
  }),
  git: section({
    branch: textOrNull,
    tag_on_accept: flagOrTrue,
    revert_on_reject: flagOrTrue,
    allow_dirty: flagOrFalse,
    follow_base: flagOrFalse,
    pull_request: flagOrFalse,
    ci_wait: amount(30 * MINUTE),
    ci_poll: amount(MINUTE),
  }),
  stop: section({ after: numberOrNull, until: textOrNull, ...storedCounts }),
  graph: section({ reconcile_every: amountOrOff(5), pressure: amountOrOff(3) }),
  limits: storedLimits,
  loop: section({ ...storedLoop, bookkeeping: texts('.ouroboros/**', 'STATE.md', 'PLAN.md', 'ROADMAP.md') }),
  checks: listOf(z.object({ name: z.string(), run: z.string(), timeout: numberOrNull })),
  metric: z._default(
    z.nullable(z.object({ run: z.string(), pattern: textOrNull, ...storedMetric, timeout: numberOrNull })),
    null,
  ),
  protect: texts(),
  sandbox: section({
    enabled: flagOrFalse,
    write: texts(),
    hide: texts(),
    read: texts(),
    env: texts(),
    network: texts('open'),
  }),
  tasks: section({ parallel: amount(1), max_iterations: amountOrOff(5) }),
  worktree: section({ setup: textOrNull, copy: texts('.env*') }),
  report: section({
    notify: z._default(z.enum(['auto', 'pushover', 'ntfy', 'webhook', 'none']), 'auto'),
    every: amountOrOff(240 * MINUTE),
    on: z._default(z.array(openWord<Trigger>()), [...USUAL_TRIGGERS]),
    silent_after: amountOrOff(120 * MINUTE),
    max_chars: amount(1000),
    url: z._default(z.nullable(z.string()), null),
  }),
});
