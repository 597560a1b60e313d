import * as z from 'zod';
import { flagOrFalse, listOf, textOrNull } from '../fields.ts';
import type { Policy } from '../run/policy.ts';
import { checkStateSchema, type Evidence, withBaseline } from './check-state.ts';
import { releasedBest } from './released-evidence.ts';

const seenHashSchema = z.object({ hash: z.string(), iteration: z.number() });
type SeenHash = z.infer<typeof seenHashSchema>;

/** The three-role loop's state between iterations, stored as `state.memory`. Every list is bounded. */
export const loopStateSchema = z.object({
  proof: checkStateSchema.prefault({}),
  /** Digests of the checks and the metric at their last baseline. `null` forces a new baseline. */
  checksKey: textOrNull,
  metricKey: textOrNull,
  /** Only after evidence from 0.1.0: several changes in a row fell short of the best reading. */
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

/** Adds a hash unless it is known, since findings name the first iteration that had it. */
export function withHash(seen: SeenHash[], hash: string | null, iteration: number): SeenHash[] {
  if (hash === null || seen.some((known) => known.hash === hash)) return seen;
  return [...seen, { hash, iteration }].slice(-MAX_HASHES);
}

/** The baseline to take before an actor starts, if one is due. `resetsBest`: its tree becomes the metric's control. */
export function baselineDue(loop: LoopState, keys: Keys): { resetsBest: boolean } | null {
  const resetsBest = keys.metricKey !== loop.metricKey || loop.bestInDoubt;
  return resetsBest || keys.checksKey !== loop.checksKey ? { resetsBest } : null;
}

export function afterBaseline(loop: LoopState, keys: Keys, evidence: Evidence, policy: Policy): LoopState {
  const { checksKey, metricKey } = keys;
  const metric = releasedBest(loop, evidence, metricKey === loop.metricKey, policy);
  const proof = { ...withBaseline(loop.proof, evidence), metric };
  return { ...loop, checksKey, metricKey, bestInDoubt: false, unsound: false, proof };
}
