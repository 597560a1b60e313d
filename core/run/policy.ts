import type { Agent, Role } from '../chain.ts';
import type { Config } from '../config/schema.ts';

/** The stop conditions, with `after` and `until` resolved to the earlier moment. */
export interface Stops extends Omit<Config['stop'], 'after' | 'until'> {
  deadline: { at: number; reason: 'after' | 'until' } | null;
  /** The output tokens that a one-agent loop may spend, over all its launches. */
  budget?: number;
}

/** The settings that a workflow decides by. Commands, arguments and paths stay on the host's disk. */
export interface Policy {
  /** A role that the rules play has an empty chain. */
  chains: Record<Role, Agent[]>;
  /** The effort ladder of the actor's first harness. */
  efforts: readonly string[];
  stops: Stops;
  limits: Config['limits'];
  loop: Omit<Config['loop'], 'bookkeeping'>;
  metric: Pick<NonNullable<Config['metric']>, 'goal' | 'margin' | 'require_gain'> | null;
  idleInterval: number;
  revertOnReject: boolean;
}
