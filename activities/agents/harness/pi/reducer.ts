import type { Failure } from '../../../../core/outcome.ts';
import { clip } from '../../../../core/text.ts';
import type { Exit, Reducer, TurnRequest, TurnSite } from '../../../process/turn.ts';
import { amount, type Fields, fields, parseFields, string, textOf } from '../stream/fields.ts';
import { exitWithoutResult, hasForbiddenOverage, outcomeOf } from '../stream/outcome.ts';
import {
  describeCall,
  endTool,
  keepAnswer,
  newTurnState,
  noteDenied,
  noteSession,
  noteStderr,
  noteText,
  progressOf,
  startTool,
  type TurnState,
} from '../stream/turn-state.ts';
import { mergeLimits } from '../usage/limit-status.ts';
import { classifyWording, detailOf, LONGEST_THROTTLE, limitFrom } from '../wording/classify.ts';
import { type Clock, upcoming } from '../wording/reset.ts';
import { readingOf } from './usage.ts';

interface State extends TurnState {
  /** How the model's last message ended. Pi exits with 0 whatever this is. */
  stopReason: string;
  error: string;
  /** Which retry Pi has begun, or 0. */
  retry: number;
  retryAfterMs: number | null;
}

/** Pi's own default. The user's settings may ask for many more. */
const MAX_RETRIES = 3;

export function reducer(request: TurnRequest, site: TurnSite): Reducer {
  const state: State = { ...newTurnState(), stopReason: '', error: '', retry: 0, retryAfterMs: null };
  const tz = site.env.TZ;
  return {
    push: (stream, line) => (stream === 'stdout' ? onEvent(state, parseFields(line)) : onStderr(state, line)),
    progress() {
      const retryingLimit = state.retry > 0 && apiFailure(state, { now: Date.now(), tz }).kind === 'limit';
      const inOverage = hasForbiddenOverage(state, request) && state.stopReason !== 'stop';
      return progressOf(state, inOverage || retryingLimit || state.retry > MAX_RETRIES);
    },
    finish: (exit) => outcomeOf(state, failureOf(state, exit, tz), request, exit.at),
  };
}

function onStderr(state: State, line: string): void {
  const event = parseFields(line);
  const reading = readingOf(event);
  if (event.type === 'tool_blocked') noteDenied(state, describeCall(string(event.toolName), event.args));
  else if (reading) {
    state.limits = mergeLimits(state.limits, reading.limits);
    state.retryAfterMs = reading.retryAfterMs;
  } else noteStderr(state, line);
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
    if (state.stopReason !== 'stop') return;
    // An extension has sent a follow-up.
    keepAnswer(state, state.text);
    state.stopReason = '';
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
  if (!state.answered || !state.stopReason) return exitWithoutResult('Pi', state, exit, tz);
  // A tool may end the run itself, with no final message from the model.
  if (state.stopReason === 'toolUse' && exit.code === 0) return null;
  return { kind: 'error', cause: 'other', detail: detailOf(`Pi stopped early (${state.stopReason}). ${state.error}`) };
}

/** The provider's headers may show a limit where its message reads as a temporary throttle. */
function apiFailure({ error, limits, retryAfterMs }: State, clock: Clock): Failure {
  const byMessage = classifyWording(error || 'The request failed.', clock);
  if (byMessage.kind !== 'transient' && byMessage.kind !== 'limit') return byMessage;
  const stated = byMessage.kind === 'limit' ? byMessage.resetsAt : null;
  if (limits.exhausted && !limits.overage) return limitFrom(error, stated);
  if (retryAfterMs === null) return byMessage;
  if (retryAfterMs <= LONGEST_THROTTLE && byMessage.kind === 'transient') return byMessage;
  return limitFrom(error, stated ?? upcoming(clock.now + retryAfterMs, clock.now));
}
