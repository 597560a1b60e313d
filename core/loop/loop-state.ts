import type { Policy } from '../run/policy.ts';
import { type Evidence, metricMove, NO_PROOF, type Proof, withBaseline } from './proof.ts';

/** What the three-role loop remembers between iterations. Every list in it is bounded. */
export interface LoopState {
  proof: Proof;
  /** Digests of what the checks and the metric last had a baseline for. `null` asks for a new one. */
  checksKey: string | null;
  metricKey: string | null;
  /** Change after change has fallen short of the best, which the tree itself may no longer reach. */
  bestInDoubt: boolean;
  /** The tree holds work that the evidence rejected, and that `revert_on_reject: false` left there. */
  unsound: boolean;
  /** Iterations in a row that kept no product change, that moved no claim, and that were rejected. */
  noProduct: number;
  noFrontier: number;
  rejects: number;
  /** The product as it stood after recent iterations, and the patches that were rejected. */
  trees: Sighting[];
  rejectedPatches: Sighting[];
}

export interface Sighting {
  hash: string;
  iteration: number;
}

type Keys = Pick<LoopState, 'checksKey' | 'metricKey'>;

const SIGHTINGS_KEPT = 100;
const MEASUREMENTS_FOR_NOISE = 5;

export function initialLoopState(): LoopState {
  return {
    proof: NO_PROOF,
    checksKey: null,
    metricKey: null,
    bestInDoubt: false,
    unsound: false,
    noProduct: 0,
    noFrontier: 0,
    rejects: 0,
    trees: [],
    rejectedPatches: [],
  };
}

/** Adds a sighting, unless the hash is known: the first iteration to show it is the one to name. */
export function sighted(sightings: Sighting[], hash: string | null, iteration: number): Sighting[] {
  if (hash === null || sightings.some((known) => known.hash === hash)) return sightings;
  return [...sightings, { hash, iteration }].slice(-SIGHTINGS_KEPT);
}

/** The baseline to take before an actor starts, if one is due. */
export function baselineDue(memory: LoopState, keys: Keys, policy: Policy): { measurements: number } | null {
  if (keys.metricKey === memory.metricKey && keys.checksKey === memory.checksKey && !memory.bestInDoubt) return null;
  const mayResetBest = keys.metricKey !== memory.metricKey || !memory.proof.metric || memory.bestInDoubt;
  return { measurements: mayResetBest && policy.metric?.margin === null ? MEASUREMENTS_FOR_NOISE : 1 };
}

export function afterBaseline(memory: LoopState, keys: Keys, evidence: Evidence, policy: Policy): LoopState {
  const { checksKey, metricKey } = keys;
  const proof = withBaseline(memory.proof, evidence);
  const now = proof.metric && { id: proof.metric.id, values: [proof.metric.best] };
  const outOfReach =
    memory.bestInDoubt && metricMove(memory.proof, { results: [], metric: now }, policy)?.direction === 'worse';
  // Otherwise a baseline of the same metric must not lower the bar.
  const metric = (metricKey === memory.metricKey && !outOfReach && memory.proof.metric) || proof.metric;
  return { ...memory, checksKey, metricKey, bestInDoubt: false, unsound: false, proof: { ...proof, metric } };
}
