import type { ChainEntry, Role } from '../../core/chain.ts';
import type { Call } from '../../core/run/call.ts';

/** What a role, or a one-agent flow, wants of a turn. */
export interface TurnPlan {
  role: Role;
  call: Call;
  /** Called for each try, once the checkout is ready for it. */
  prompt(occasion: Occasion): string | Promise<string>;
  /** For how many iterations one session is kept. By default each has its own. */
  sessionSpan?: number;
  /** Run the prompt as the agent's own goal. */
  asGoal?: boolean;
}

export interface Occasion {
  entry: ChainEntry;
  /** An earlier try was cut off, and has left work in the tree. */
  interrupted: boolean;
}
