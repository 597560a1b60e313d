import type { Call } from '../run/call.ts';
import type { Policy } from '../run/policy.ts';
import type { Finding } from './finding.ts';
import type { LoopState } from './loop-state.ts';

/** How the next actor's turn differs because the run is going round in circles. */
export interface Escalation extends Pick<Call, 'prefer' | 'effort'> {
  findings: Finding[];
}

export const CALM: Escalation = { findings: [], prefer: 0, effort: null };

/** Step 1 names the loop. Step 2 changes the model, or the effort. There is no step 3: a loop never ends a run. */
export function escalation({ noProduct, noFrontier }: LoopState, { loop, chains, efforts }: Policy): Escalation {
  const fired = [
    { kind: 'no_product' as const, count: noProduct, overdue: noProduct - (loop.product_after ?? Infinity) },
    { kind: 'no_frontier' as const, count: noFrontier, overdue: noFrontier - (loop.frontier_after ?? Infinity) },
  ].filter(({ overdue }) => overdue >= 0);
  const findings = fired.map(({ kind, count }) => ({ kind, count }));
  const overdue = Math.max(0, ...fired.map((counter) => counter.overdue));
  const level = loop.rotate && loop.escalate_every ? Math.floor(overdue / loop.escalate_every) : 0;

  if (level === 0) return { ...CALM, findings };
  if (chains.actor.length > 1) return { findings, prefer: level % chains.actor.length, effort: null };
  const others = otherEfforts(efforts, chains.actor[0]?.effort ?? null);
  return { findings, prefer: 0, effort: others[(level - 1) % others.length] ?? null };
}

/** The rungs above the usual one, then the one below. With none set, the usual one is taken to be the middle. */
function otherEfforts(ladder: readonly string[], usual: string | null): string[] {
  const at = usual && ladder.includes(usual) ? ladder.indexOf(usual) : Math.floor((ladder.length - 1) / 2);
  return [...ladder.slice(at + 1), ...ladder.slice(Math.max(0, at - 1), at)];
}
