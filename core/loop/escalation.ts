import type { Call } from '../run/call.ts';
import type { Policy } from '../run/policy.ts';
import type { Finding } from './finding.ts';
import type { LoopState } from './loop-state.ts';

/** How the next actor's turn changes when the run is looping. */
export interface Escalation extends Pick<Call, 'prefer' | 'effort'> {
  findings: Finding[];
}

export const NO_ESCALATION: Escalation = { findings: [], prefer: 0, effort: null };

/** Level 1 tells the actor. Level 2 changes the model or the effort. Looping never ends a run. */
export function escalation({ noProduct, noFrontier }: LoopState, { loop, chains, efforts }: Policy): Escalation {
  const fired = [
    { kind: 'no_product' as const, count: noProduct, overdue: noProduct - (loop.product_after ?? Infinity) },
    { kind: 'no_frontier' as const, count: noFrontier, overdue: noFrontier - (loop.frontier_after ?? Infinity) },
  ].filter(({ overdue }) => overdue >= 0);
  const findings = fired.map(({ kind, count }) => ({ kind, count }));
  const overdue = Math.max(0, ...fired.map((counter) => counter.overdue));
  const level = loop.rotate && loop.escalate_every ? Math.floor(overdue / loop.escalate_every) : 0;

  if (level === 0) return { ...NO_ESCALATION, findings };
  if (chains.actor.length > 1) return { findings, prefer: level % chains.actor.length, effort: null };
  const others = otherEfforts(efforts, chains.actor[0]?.effort ?? null);
  return { findings, prefer: 0, effort: others[(level - 1) % others.length] ?? null };
}

/** The efforts above the usual one, then the one below. The usual one defaults to the middle. */
function otherEfforts(efforts: readonly string[], usual: string | null): string[] {
  const at = usual && efforts.includes(usual) ? efforts.indexOf(usual) : Math.floor((efforts.length - 1) / 2);
  return [...efforts.slice(at + 1), ...efforts.slice(Math.max(0, at - 1), at)];
}
