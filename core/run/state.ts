import * as z from 'zod';
import { flagOrFalse } from '../fields.ts';
import { adoptBoard, boardSchema, clearedBoard } from '../limits/board.ts';
import { boardAsReleased } from '../limits/released-0.1.0.ts';
import type { PoolState } from '../pool/lease.ts';
import { FORMAT_VERSION, refuseNewer } from '../stored.ts';
import type { CallReport } from './call.ts';
import { type Control, controlSchema } from './control.ts';
import type { Policy } from './policy.ts';
import { isSpent, stopReasonOrNull } from './stop.ts';

export const folderName = z.string().regex(/^[a-z0-9][a-z0-9-]{0,119}$/);

/** Names one launch of one run. All else about it is read from the run's folder. */
export const runRefSchema = z.object({ run: folderName, launch: folderName });
export type RunRef = z.infer<typeof runRefSchema>;

/** Who asks for a step. `execution` is Temporal's id for the first execution of the workflow, which no starter chooses. */
export const callerSchema = runRefSchema.extend({ execution: z.string().min(1).max(100) });

/** Where the steps that touch the checkout are run. The epoch rises when another host takes the run over. */
export interface Placement {
  queue: string;
  epoch: number;
}

/** What a workflow knows of any kind of run, and carries across continue-as-new. */
const sharedStateSchema = z.object({
  version: z.number().default(FORMAT_VERSION),
  /** The last finished iteration. Numbers go on across launches, and `worked` counts this launch alone. */
  iteration: z.number().default(0),
  worked: z.number().default(0),
  /** Numbers each agent call and each run of the checks, so that no two share a turn folder. */
  calls: z.number().default(0),
  board: z.prefault(boardSchema, clearedBoard(0)),
  outputTokens: z.number().default(0),
  costUsd: z.number().default(0),
  doneStreak: z.number().default(0),
  stuckStreak: z.number().default(0),
  /** Steering or a charter has come since the last iteration began. */
  redirected: flagOrFalse,
  budgetSpent: flagOrFalse,
  /** An actor has asked that no iteration start until a job has ended. */
  awaitsJob: flagOrFalse,
  stop: z.enum(['after_iteration', 'now']).nullable().default(null),
  /** The flow has ended itself. */
  ended: stopReasonOrNull,
  paused: flagOrFalse,
  /** Undelivered messages, and the latest ids, to drop duplicates. */
  inbox: z.array(controlSchema).default([]),
  seen: z.array(z.string()).default([]),
});

/** `memory` is the flow's own state, and has nothing to do with the agents' memory. Stored histories fix the name. */
export type RunState<FlowState = unknown> = z.infer<typeof sharedStateSchema> & { memory: FlowState };

/** A change to the part of the state that all flows share. */
export type StateChange = Partial<Omit<RunState, 'memory'>>;

/** A workflow's argument. The first execution of a launch carries nothing. */
export interface RunInput<FlowState = unknown> {
  ref: RunRef;
  placement: Placement;
  /** Only for a run that a pool serves. */
  pool?: PoolState;
  carried?: { state: RunState<FlowState>; policy: Policy };
}

const IDS_REMEMBERED = 200;

/** The state that an earlier execution carried over, perhaps on an older release; with none, the initial one. */
export function parseState<FlowState>(
  carried: RunState | undefined,
  flowStateSchema: z.core.$ZodType<FlowState>,
): RunState<FlowState> {
  refuseNewer("The workflow's state", carried);
  return { ...sharedStateSchema.parse(carried ?? {}), memory: z.parse(flowStateSchema, carried?.memory ?? {}) };
}

/** What a signal changes. One that is malformed or repeated changes nothing, and gives `null`. */
export function afterControl(state: RunState, payload: unknown, now: number): StateChange | null {
  const { data: message } = controlSchema.safeParse(payload);
  if (!message || state.seen.includes(message.id)) return null;
  const seen = [...state.seen, message.id].slice(-IDS_REMEMBERED);
  // Only the host can detect a forged message, so the inbox has no size limit here.
  const inbox = message.kind === 'wake' ? state.inbox : [...state.inbox, message];
  return { seen, inbox, ...effectOf(message, state, now) };
}

/** What an agent call changes, whether or not it found an agent that could work. */
export function afterCall(state: RunState, report: CallReport, { limits, stops }: Policy): StateChange {
  const outputTokens = state.outputTokens + report.outputTokens;
  return {
    board: report.board
      ? adoptBoard(state.board, report.board)
      : boardAsReleased(state.board, report.observations, limits),
    outputTokens,
    budgetSpent: isSpent(outputTokens, stops),
    costUsd: report.totalCostUsd ?? state.costUsd + report.costUsd,
    awaitsJob: state.awaitsJob || Boolean(report.awaitsJob),
  };
}

function effectOf({ kind }: Control, state: RunState, now: number): StateChange {
  switch (kind) {
    case 'stop':
      return { stop: state.stop ?? 'after_iteration' };
    case 'stop_now':
      return { stop: 'now' };
    case 'pause':
    case 'resume':
      return { paused: kind === 'pause' };
    case 'refresh':
      return { board: clearedBoard(now) };
    default:
      return {};
  }
}
