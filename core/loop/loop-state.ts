import * as z from 'zod';
import { flagOrFalse, listOf, textOrNull } from '../fields.ts';
import type { Policy } from '../run/policy.ts';
import { checkStateSchema, type Evidence, metricMove, withBaseline } from './check-state.ts';

const seenHashSchema = z.object({ hash: z.string(), iteration: z.number() });
type SeenHash = z.infer<typeof seenHashSchema>;

/** The three-role loop's state between iterations, stored as `state.memory`. Every list is bounded. */
export const loopStateSchema = z.object({
  proof: checkStateSchema.prefault({}),
  /** Digests of the checks and the metric at their last baseline. `null` forces a new baseline. */
  checksKey: textOrNull,
  metricKey: textOrNull,
  /** Several changes in a row fell short of the best, which the tree itself may no longer reach. */
  bestInDoubt: flagOrFalse,
  /** The tree holds work that the evidence rejected, and that `revert_on_reject: false` left there. */
  unsound: flagOrFalse,
  /** Iterations in a row that kept no product change, that moved no claim, and that were rejected. */
  noProduct: z.number().default(0),
  noFrontier: z.number().default(0),
  rejects: z.number().default(0),
  /** Hashes of the product after recent iterations, and of rejected patches. */
  trees: listOf(seenHashSchema),
  rejectedPatches: listOf(seenHashSchema),
});
export type LoopState = z.infer<typeof loopStateSchema>;

type Keys = Pick<LoopState, 'checksKey' | 'metricKey'>;

const MAX_HASHES = 100;
const MEASUREMENTS_FOR_NOISE = 5;

/** Adds a hash unless it is known, since findings name the first iteration that had it. */
export function withHash(seen: SeenHash[], hash: string | null, iteration: number): SeenHash[] {
  if (hash === null || seen.some((known) => known.hash === hash)) return seen;
  return [...seen, { hash, iteration }].slice(-MAX_HASHES);
}

/** The baseline to take before an actor starts, if one is due. */
export function baselineDue(loop: LoopState, keys: Keys, policy: Policy): { measurements: number } | null {
  if (keys.metricKey === loop.metricKey && keys.checksKey === loop.checksKey && !loop.bestInDoubt) return null;
  const mayResetBest = keys.metricKey !== loop.metricKey || !loop.proof.metric || loop.bestInDoubt;
  return { measurements: mayResetBest && policy.metric?.margin === null ? MEASUREMENTS_FOR_NOISE : 1 };
}

export function afterBaseline(loop: LoopState, keys: Keys, evidence: Evidence, policy: Policy): LoopState {
  const { checksKey, metricKey } = keys;
  const proof = withBaseline(loop.proof, evidence);
  const now = proof.metric && { id: proof.metric.id, values: [proof.metric.best] };
  const outOfReach =
    loop.bestInDoubt && metricMove(loop.proof, { results: [], metric: now }, policy)?.direction === 'worse';
  // Otherwise a baseline of the same metric must not lower the bar.
  const metric = (metricKey === loop.metricKey && !outOfReach && loop.proof.metric) || proof.metric;
  return { ...loop, checksKey, metricKey, bestInDoubt: false, unsound: false, proof: { ...proof, metric } };
}
