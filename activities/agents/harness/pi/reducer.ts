import type { Failure } from '../../../../core/outcome.ts';
import { clip } from '../../../../core/text.ts';
import type { Exit, Reducer, TurnRequest, TurnSite } from '../../../process/turn.ts';
import { amount, type Fields, fields, parseFields, string, textOf } from '../stream/fields.ts';
import { outcomeOf, overspends, unexplainedExit } from '../stream/outcome.ts';
import {
  endTool,
  newTally,
  noteComplaint,
  noteSession,
  noteText,
  progressOf,
  startTool,
  type Tally,
} from '../stream/tally.ts';
import { withReading } from '../usage/gauge.ts';
import { classifyWording, detailOf, LONGEST_THROTTLE, limitFrom } from '../wording/classify.ts';
import { type Clock, upcoming } from '../wording/reset.ts';
import { readingOf } from './usage.ts';

interface State extends Tally {
  /** How the model's last message ended. Pi exits with 0 whatever this is. */
  stopReason: string;
  error: string;
  /** Which retry Pi has begun, or 0. */
  retry: number;
  retryAfterMs: number | null;
}

/** Pi's own default. The user's settings may ask for many more. */
const MOST_RETRIES = 3;

export function reducer(request: TurnRequest, site: TurnSite): Reducer {
  const state: State = { ...newTally(), stopReason: '', error: '', retry: 0, retryAfterMs: null };
  const tz = site.env.TZ;
  return {
    push: (stream, line) => (stream === 'stdout' ? onEvent(state, parseFields(line)) : onStderr(state, line)),
    progress() {
      const hopeless = state.retry > 0 && apiFailure(state, { now: Date.now(), tz }).kind === 'limit';
      const overspending = overspends(state, request) && state.stopReason !== 'stop';
      return progressOf(state, overspending || hopeless || state.retry > MOST_RETRIES);
    },
    finish: (exit) => outcomeOf(state, failureOf(state, exit, tz), request, exit.at),
  };
}

function onStderr(state: State, line: string): void {
  const reading = readingOf(parseFields(line));
  if (reading) {
    state.gauge = withReading(state.gauge, reading.gauge);
    state.retryAfterMs = reading.retryAfterMs;
  } else noteComplaint(state, line);
}

function onEvent(state: State, event: Fields): void {
  if (event.type === 'session') noteSession(state, event.id);
  else if (event.type === 'message_end') onMessage(state, fields(event.message));
  else if (event.type === 'tool_execution_start')
    startTool(state, event.toolCallId, string(event.toolName), event.args);
  else if (event.type === 'tool_execution_end') endTool(state, event.toolCallId);
  else if (event.type === 'compaction_end') addUsage(state, fields(event.result).usage);
  else if (event.type === 'auto_retry_start') state.retry = amount(event.attempt) ?? 0;
  else if (event.type === 'agent_settled') state.answered = true;
  else if (event.type === 'turn_start') {
    state.answered = false;
    if (state.stopReason === 'stop') state.stopReason = '';
  }
}

/** A tool's result has usage of its own when the tool is a subagent. */
function onMessage(state: State, message: Fields): void {
  addUsage(state, message.usage);
  if (message.role !== 'assistant') return;
  state.stopReason = clip(string(message.stopReason), 100);
  state.error = clip(string(message.errorMessage), 8000);
  state.retry = 0;
  noteText(state, textOf(message.content));
}

function addUsage(state: State, usage: unknown): void {
  const output = amount(fields(usage).output);
  if (!output) return;
  state.requests++;
  state.outputTokens += output;
  state.costUsd = (state.costUsd ?? 0) + (amount(fields(fields(usage).cost).total) ?? 0);
}

function failureOf(state: State, exit: Exit, tz: string | undefined): Failure | null {
  if (state.stopReason === 'stop') return null;
  if (state.stopReason === 'error') return apiFailure(state, { now: exit.at, tz });
  if (!state.answered || !state.stopReason) return unexplainedExit('Pi', state, exit, tz);
  // A tool may end the run itself, with no last word from the model.
  if (state.stopReason === 'toolUse' && exit.code === 0) return null;
  return { kind: 'error', cause: 'other', detail: detailOf(`Pi stopped early (${state.stopReason}). ${state.error}`) };
}

/** The provider's headers may show a limit where its message reads as a passing throttle. */
function apiFailure({ error, gauge, retryAfterMs }: State, clock: Clock): Failure {
  const worded = classifyWording(error || 'The request failed.', clock);
  if (worded.kind !== 'transient' && worded.kind !== 'limit') return worded;
  const stated = worded.kind === 'limit' ? worded.resetsAt : null;
  if (gauge.spent && !gauge.overage) return limitFrom(error, stated);
  if (retryAfterMs === null) return worded;
  if (retryAfterMs <= LONGEST_THROTTLE && worded.kind === 'transient') return worded;
  return limitFrom(error, stated ?? upcoming(clock.now + retryAfterMs, clock.now));
}
