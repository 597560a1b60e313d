import { agentLabel, ROLES, type Role } from '../../chain.ts';
import type { WaitReason } from '../events.ts';
import type { RunStatus } from '../select.ts';
import type { IterationView, RunView } from '../view.ts';

/** What one role spent on one agent, over the turns that have ended. */
export interface Spending {
  role: Role;
  agent: string;
  turns: number;
  /** Excludes time that the machine slept. */
  ms: number;
  outputTokens: number;
  costUsd: number | null;
}

/** Over all launches, without the time between them. An interrupted run counts up to its last step. */
export function elapsedMs(view: RunView, status: RunStatus, now: number): number {
  const end = view.stopped?.at ?? (status === 'interrupted' ? view.lastEventAt : now);
  return view.earlierMs + Math.max(0, end - view.launchedAt);
}

/** From start to end, waits included. One that is in flight has none yet. */
export function iterationMs({ startedAt, endedAt }: IterationView): number {
  return (endedAt ?? startedAt) - startedAt;
}

export function checksMs(iterations: IterationView[]): number {
  return iterations.flatMap(({ checks }) => checks).reduce((sum, { ms }) => sum + ms, 0);
}

/** Time in finished turns, excluding machine sleep. */
export function timeByRole(iterations: IterationView[]): Record<Role, number> {
  const time = { actor: 0, critic: 0, scribe: 0 };
  for (const { role, end } of iterations.flatMap(({ turns }) => turns)) time[role] += end?.ms ?? 0;
  return time;
}

/** By role, and within a role the most used agent first. */
export function spendingOf({ iterations }: RunView): Spending[] {
  const rows = new Map<string, Spending>();
  for (const turn of iterations.flatMap(({ turns }) => turns)) {
    const { role, end } = turn;
    if (!end) continue;
    const agent = agentLabel(turn.agent);
    const row = rows.get(`${role} ${agent}`) ?? { role, agent, turns: 0, ms: 0, outputTokens: 0, costUsd: null };
    rows.set(`${role} ${agent}`, row);
    row.turns++;
    row.ms += end.ms;
    row.outputTokens += end.outputTokens;
    if (end.costUsd !== null) row.costUsd = (row.costUsd ?? 0) + end.costUsd;
  }
  return [...rows.values()].sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || b.ms - a.ms);
}

/** The longest first. A wait that still lasts counts up to `now`. */
export function timeWaited({ waits }: RunView, now: number): { reason: WaitReason; ms: number }[] {
  const totals = new Map<WaitReason, number>();
  for (const { reason, since, until } of waits) {
    totals.set(reason, (totals.get(reason) ?? 0) + Math.max(0, Math.min(until, now) - since));
  }
  return [...totals].map(([reason, ms]) => ({ reason, ms })).sort((a, b) => b.ms - a.ms);
}
