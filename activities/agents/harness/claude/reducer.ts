import type { Failure } from '../../../../core/outcome.ts';
import { clip } from '../../../../core/text.ts';
import type { Exit, Reducer, TurnRequest, TurnSite } from '../../../process/turn.ts';
import { amount, type Fields, fields, list, parseFields, string, textOf } from '../stream/fields.ts';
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
import { anthropicLimits } from '../usage/anthropic.ts';
import { mergeLimits } from '../usage/limit-status.ts';
import { detailOf } from '../wording/classify.ts';
import { type ApiError, apiErrorOf, classify } from './failure.ts';
import { addResult, type Spending } from './spending.ts';

interface State extends TurnState {
  spending: Spending | null;
  /** One request's answer comes as several events, and subagents' events come in between. */
  recentMessages: string[];
  errorType: string;
  error: ApiError | null;
  /** The last message had no tool call. If it was the final answer, ending the turn now would save nothing. */
  endedWithText: boolean;
  /** Calls refused only because the turn is read-only, which is no news to the user. */
  refusedByMode: string[];
}

const MESSAGES_REMEMBERED = 64;
const REFUSALS_REMEMBERED = 256;

export function reducer(request: TurnRequest, site: TurnSite): Reducer {
  const state: State = {
    ...newTurnState(),
    spending: null,
    recentMessages: [],
    errorType: '',
    error: null,
    endedWithText: false,
    refusedByMode: [],
  };
  return {
    push: (stream, line) =>
      stream === 'stderr' ? noteStderr(state, line) : onEvent(state, parseFields(line), request),
    progress: () => progressOf(state, hasForbiddenOverage(state, request) && !state.endedWithText),
    finish: (exit) => outcomeOf(state, failureOf(state, request, exit, site.env.TZ), request, exit.at),
  };
}

function onEvent(state: State, event: Fields, request: TurnRequest): void {
  if (event.type === 'result' || event.subtype === 'init') noteSession(state, event.session_id);
  if (event.type === 'assistant') onAssistant(state, event);
  else if (event.type === 'user') onUser(state, event, request);
  else if (event.type === 'result') onResult(state, event, request);
  else if (event.type === 'stream_event' && fields(event.event).type === 'message_delta') {
    state.outputTokens += amount(fields(fields(event.event).usage).output_tokens) ?? 0;
  } else if (
    event.subtype === 'permission_denied' &&
    event.decision_reason_type === 'mode' &&
    request.access === 'read'
  ) {
    state.refusedByMode = [...state.refusedByMode, clip(string(event.tool_use_id), 200)].slice(-REFUSALS_REMEMBERED);
  } else if (event.type === 'rate_limit_event') {
    state.limits = mergeLimits(state.limits, anthropicLimits(fields(event.rate_limit_info)));
  }
}

function onAssistant(state: State, event: Fields): void {
  const message = fields(event.message);
  const isMain = !event.parent_tool_use_id;
  if (isMain) state.errorType = clip(string(event.error), 100);
  // Claude Code writes its own notices and errors as messages from a model of this name.
  if (event.error || message.model === '<synthetic>') return;
  const id = clip(string(message.id), 200);
  if (!state.recentMessages.includes(id)) {
    state.recentMessages = [...state.recentMessages, id].slice(-MESSAGES_REMEMBERED);
    state.requests++;
  }
  const calls = blocks(message, 'tool_use');
  for (const call of calls) startTool(state, call.id, string(call.name), call.input);
  state.answered = false;
  state.endedWithText = isMain && calls.length === 0;
  if (isMain) noteText(state, textOf(message.content));
}

function onUser(state: State, event: Fields, request: TurnRequest): void {
  // A goal is a Stop hook too, and the answers that it rejects are not the turn's.
  const isGoals = event.goal_not_met ?? (request.asGoal && !event.hook_feedback);
  const isFeedback = textOf(fields(event.message).content).startsWith('Stop hook feedback');
  if (isFeedback && !isGoals && !event.parent_tool_use_id) keepAnswer(state, state.text);
  state.endedWithText = false;
  for (const result of blocks(fields(event.message), 'tool_result')) endTool(state, result.tool_use_id);
}

function onResult(state: State, result: Fields, request: TurnRequest): void {
  state.spending = addResult(state.spending, result, request.resume);
  Object.assign(state, state.spending);
  state.answered = true;
  state.runningTools.clear();
  for (const { tool_use_id: id, tool_name: name, tool_input: input } of list(result.permission_denials).map(fields)) {
    if (!state.refusedByMode.includes(string(id))) noteDenied(state, describeCall(string(name), input));
  }
  state.error = result.is_error === false ? null : apiErrorOf(result, state.errorType, state.text);
  if (state.error) return;
  noteText(state, result.structured_output ? JSON.stringify(result.structured_output) : string(result.result));
}

function blocks(message: Fields, type: string): Fields[] {
  return list(message.content)
    .map(fields)
    .filter((block) => block.type === type);
}

function failureOf(state: State, request: TurnRequest, exit: Exit, tz: string | undefined): Failure | null {
  if (!state.answered) return exitWithoutResult('Claude Code', state, exit, tz);
  if (state.error) return classify(state.error, state.limits, { now: exit.at, tz });
  // A refusal, as when hooks are turned off, is reported as a success.
  if (request.asGoal && state.requests === 0) {
    return { kind: 'error', cause: 'other', detail: detailOf(`Claude Code did not take up the goal. ${state.text}`) };
  }
  return null;
}
