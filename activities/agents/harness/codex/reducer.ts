import type { Failure } from '../../../../core/outcome.ts';
import { clip, printable } from '../../../../core/text.ts';
import type { Exit, Reducer, TurnRequest, TurnSite } from '../../../process/turn.ts';
import { amount, type Fields, fields, list, parseFields, string } from '../stream/fields.ts';
import { exitWithoutResult, hasForbiddenOverage, outcomeOf } from '../stream/outcome.ts';
import {
  endTool,
  newTurnState,
  noteDenied,
  noteSession,
  noteStderr,
  noteText,
  progressOf,
  startTool,
  type TurnState,
} from '../stream/turn-state.ts';
import { classifyWording } from '../wording/classify.ts';
import { openMeter } from './meter.ts';

interface State extends TurnState {
  /** The message of `turn.failed`. */
  error: string | null;
  /** An error that Codex is retrying, unless the model has responded since. */
  retrying: { message: string; at: number; requests: number } | null;
  /** The thread's running total, as `turn.completed` gives it. */
  threadTokens: number | null;
  toolCalls: number;
  /** The last item was a message, so the turn is probably about to end by itself. */
  endedWithText: boolean;
}

const TOOLS: Record<string, string> = {
  command_execution: 'shell',
  file_change: 'edit',
  web_search: 'search',
  mcp_tool_call: 'mcp',
  collab_tool_call: 'agent',
  collab_agent_tool_call: 'agent',
};

/** Healthy runs log these too. */
const LOG_LINE = /^(?:\d{4}-\d\d-\d\dT|WARNING|warning:)/;

/** A command that a rule rejects shows only in the log. */
const REJECTED = /codex_core::tools::router.*?Rejected\(\\?"(.*?)\\?"\)/;

/**
 * After a 429 Codex sleeps silently for as long as the server asks, and its built-in provider's retries cannot be
 * set. A turn that has begun its work is given longer, as ending it loses more.
 */
const THROTTLED = /\b429\b|rate limit/i;
const THROTTLE_TIMEOUT = { fresh: 10_000, working: 120_000 };

export function reducer(request: TurnRequest, site: TurnSite): Reducer {
  const state: State = {
    ...newTurnState(),
    error: null,
    retrying: null,
    threadTokens: null,
    toolCalls: 0,
    endedWithText: false,
  };
  const meter = openMeter(state, request, site);
  return {
    push(stream, line) {
      if (stream === 'stdout') onEvent(state, parseFields(line), meter.update);
      else onStderr(state, line);
    },
    progress() {
      meter.update();
      // A goal goes on after an answer.
      const endedWithText = state.endedWithText && !request.asGoal;
      return progressOf(state, (hasForbiddenOverage(state, request) && !endedWithText) || isStalled(state));
    },
    finish(exit) {
      meter.close(exit.at);
      if (state.requests === 0) countWithoutRollout(state, request);
      return outcomeOf(state, failureOf(state, exit, site.env.TZ), request, exit.at);
    },
  };
}

function onStderr(state: State, line: string): void {
  const start = printable(line.slice(0, 2000));
  const rejection = REJECTED.exec(start)?.[1];
  if (rejection) noteDenied(state, rejection);
  else if (!LOG_LINE.test(start)) noteStderr(state, line);
}

function onEvent(state: State, event: Fields, updateMeter: () => void): void {
  if (event.type === 'thread.started') noteSession(state, event.thread_id);
  else if (event.type === 'item.started' || event.type === 'item.completed') {
    onItem(state, fields(event.item), event.type === 'item.completed');
  } else if (event.type === 'error') {
    updateMeter();
    const at = pendingRetry(state)?.at ?? Date.now();
    state.retrying = { message: clip(string(event.message), 8000), at, requests: state.requests };
  } else if (event.type === 'turn.completed' || event.type === 'turn.failed') {
    const message = clip(string(fields(event.error).message), 8000) || 'The turn failed.';
    state.answered = true;
    state.error = event.type === 'turn.failed' ? message : null;
    state.threadTokens = amount(fields(event.usage).output_tokens);
  }
}

function onItem(state: State, item: Fields, completed: boolean): void {
  if (item.type === 'error') return;
  state.retrying = null;
  state.endedWithText = item.type === 'agent_message';
  if (item.type === 'agent_message' && completed) noteText(state, string(item.text));
  const output = string(item.aggregated_output);
  if (item.status === 'failed' && output.startsWith('bwrap: ')) noteDenied(state, `shell (${output.trim()})`);
  const name = Object.hasOwn(TOOLS, string(item.type)) && TOOLS[string(item.type)];
  if (!name || (completed && endTool(state, item.id))) return;
  state.toolCalls++;
  startTool(state, item.id, name, { description: item.tool, ...item, ...fields(list(item.changes)[0]) });
  if (completed) endTool(state, item.id);
}

function pendingRetry({ retrying, requests }: State): State['retrying'] {
  return retrying?.requests === requests ? retrying : null;
}

function isStalled(state: State): boolean {
  const retry = pendingRetry(state);
  if (!retry || !THROTTLED.test(retry.message)) return false;
  return (
    Date.now() - retry.at >=
    (state.requests + state.toolCalls === 0 ? THROTTLE_TIMEOUT.fresh : THROTTLE_TIMEOUT.working)
  );
}

/** With `--ephemeral` there is only the stream. It shows no requests, so one is taken for each tool call. */
function countWithoutRollout(state: State, { resume }: TurnRequest): void {
  if (state.threadTokens === null) return;
  const earlier = resume?.session === state.session ? (resume?.outputTokens ?? 0) : 0;
  state.outputTokens = Math.max(0, state.threadTokens - earlier);
  state.sessionOutputTokens = state.threadTokens;
  state.requests = state.toolCalls + 1;
}

function failureOf(state: State, exit: Exit, tz: string | undefined): Failure | null {
  const message = state.answered ? state.error : pendingRetry(state)?.message;
  if (message) return classifyWording(message, { now: exit.at, tz });
  return state.answered ? null : exitWithoutResult('Codex', state, exit, tz);
}
