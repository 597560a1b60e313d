import { NO_PROOF, type Proof } from './proof.ts';

/** What the three-role loop remembers between iterations. Every list in it is bounded. */
export interface LoopMemory {
  proof: Proof;
  /** Digests of what the checks and the metric last had a baseline for. `null` asks for a new one. */
  checksKey: string | null;
  metricKey: string | null;
  /** Iterations in a row that kept no product change, that moved no claim, and that were rejected. */
  noProduct: number;
  noFrontier: number;
  rejects: number;
  /** The product as it stood after recent iterations, and the patches that were rejected. */
  trees: Sighting[];
  rejectedPatches: Sighting[];
  /** Work is in the tree that no critic has passed. */
  holding: boolean;
}

export interface Sighting {
  hash: string;
  iteration: number;
}

const SIGHTINGS_KEPT = 100;

export function initialMemory(): LoopMemory {
  return {
    proof: NO_PROOF,
    checksKey: null,
    metricKey: null,
    noProduct: 0,
    noFrontier: 0,
    rejects: 0,
    trees: [],
    rejectedPatches: [],
    holding: false,
  };
}

/** Adds a sighting, unless the hash is known: the first iteration to show it is the one to name. */
export function sighted(sightings: Sighting[], hash: string | null, iteration: number): Sighting[] {
  if (hash === null || sightings.some((known) => known.hash === hash)) return sightings;
  return [...sightings, { hash, iteration }].slice(-SIGHTINGS_KEPT);
}
