import type { Role } from '../../core/chain.ts';
import type { ChainEntry } from '../../core/chain-schema.ts';
import { iterationOf } from '../../core/journal/select.ts';
import type { TurnView } from '../../core/journal/view.ts';
import type { Call } from '../../core/run/call.ts';
import { readTurn } from '../process/turn-folder.ts';
import { viewOf } from '../store/journal.ts';
import { type Launch, turnFolder } from '../store/launch.ts';

/** The turn that a role or one-agent flow requests. */
export interface TurnPlan {
  role: Role;
  call: Call;
  /** In place of the role's own chain. */
  chain?: ChainEntry[];
  /** The rules cannot stand in, whatever the role. */
  needsAgent?: boolean;
  /** Called for each try, once the checkout is ready for it. */
  prompt(occasion: TryContext): string | Promise<string>;
  /** Says why an answer cannot be used. Such a turn counts against its agent like one that failed. */
  problemWith?(answer: string): string | undefined;
  /** For how many iterations one session is kept. By default each has its own. */
  sessionSpan?: number;
  /** Only turns with the same name share a session. */
  sessionName?: string;
  /** Run the prompt as the agent's own goal. */
  asGoal?: boolean;
}

export interface TryContext {
  entry: ChainEntry;
  /** An interrupted try left work in the tree. */
  interrupted: boolean;
}

/** The folder of a call's tries. The workflow's call number is in it, so a call after a reset never finds an old result. */
export function callId(launch: Launch, { role, call }: Pick<TurnPlan, 'role' | 'call'>): string {
  return `${launch.id}/${call.iteration}-${role}-${call.call}`;
}

/** The tries of a call so far. They are counted in the journal, because crashes raise Temporal's `attempt` too. */
export function triesOf(launch: Launch, plan: TurnPlan): TurnView[] {
  const turns = iterationOf(viewOf(launch), plan.call.iteration)?.turns ?? [];
  return turns.filter(({ id }) => id.startsWith(`${callId(launch, plan)}/`));
}

/** Whether the agent ran, successfully or not. Otherwise the call tries again. */
export function isFinal({ end }: TurnView): boolean {
  const sign = end?.observation.sign;
  return sign === 'worked' || sign === 'failing';
}

/** The agent's last message, as it wrote it. Redact it before it is stored anywhere but in the journal. */
export function lastMessageOf(launch: Launch, turn: TurnView): string {
  const state = readTurn(turnFolder(launch, turn.id));
  return state.kind === 'finished' ? state.result.outcome.text : '';
}
