import type { Observation } from './limits/board.ts';

export type UsageWindow = Observation['usage'][number];

/** Why a turn did not end well. `detail` is the harness's own message. */
export type Failure =
  | { kind: 'limit'; detail: string; resetsAt: number | null; scope: 'account' | 'model' }
  | { kind: 'auth'; detail: string }
  | { kind: 'credits'; detail: string }
  | { kind: 'transient'; detail: string; cause?: 'network' }
  | { kind: 'timeout'; detail: string; cause: 'turn' | 'idle' }
  | { kind: 'error'; detail: string; cause: ErrorCause };

/**
 * `model`: no such model. `context`: the session is full. `session`: none to resume. `missing`: no such program.
 * `memory`: it outgrew `memory_max`. `disk`: a job was about to fill the disk.
 */
type ErrorCause = 'model' | 'context' | 'session' | 'missing' | 'memory' | 'disk' | 'other';

/** What a turn produced, however it ended. */
export interface TurnFacts {
  /** The final answer, or the last thing the agent said before it was cut off. */
  text: string;
  session: string | null;
  /** Of this turn alone, subagents included. */
  outputTokens: number;
  /** The session's running total, where the harness reports one; the next resumed turn subtracts it. */
  sessionOutputTokens: number | null;
  /** Model requests in this turn. */
  requests: number;
  /** Of this turn alone; `null` where the harness reports none. */
  costUsd: number | null;
  usage: UsageWindow[];
  /** The turn was billed as extra usage, which is not allowed, and no window's reset will end that. */
  overage?: boolean;
  /** The first few tool calls that a rule, a hook or a broken sandbox refused, one line each. */
  denied?: string[];
}

export const NO_FACTS: TurnFacts = {
  text: '',
  session: null,
  outputTokens: 0,
  sessionOutputTokens: null,
  requests: 0,
  costUsd: null,
  usage: [],
};

/** A turn's result, in the same form for every harness. */
export type Outcome = TurnFacts & ({ kind: 'ok' } | Failure);

/** The figures in words, if `memory_max` is what ended the turn. */
export function outgrewMemory(ending: { kind: 'ok' } | Failure): string | null {
  return ending.kind === 'error' && ending.cause === 'memory' ? ending.detail : null;
}
