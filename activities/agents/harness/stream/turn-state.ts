import type { TurnFacts } from '../../../../core/outcome.ts';
import { clip, clipMiddle, oneLine } from '../../../../core/text.ts';
import type { Progress } from '../../../process/turn.ts';
import { type LimitStatus, NO_LIMIT_STATUS } from '../usage/limit-status.ts';
import { fields, string } from './fields.ts';

/** What every CLI's reducer keeps, all of it bounded. */
export interface TurnState extends Omit<TurnFacts, 'usage' | 'denied'> {
  /** What the agent had answered when a hook made it go on. `text` is the last thing it said. */
  earlierAnswers: string;
  denied: string[];
  limits: LimitStatus;
  answered: boolean;
  tools: string[];
  runningTools: Set<string>;
  /** The CLI's last lines on stderr: the only evidence when it fails to start. */
  stderrTail: string[];
}

const MAX_ANSWER_LENGTH = 512 * 1024;
const TOOLS_SHOWN = 5;
const MAX_RUNNING_TOOLS = 256;
const DENIALS_KEPT = 10;
const STDERR_LINES_KEPT = 8;
const SUBJECT_KEYS = ['command', 'file_path', 'path', 'pattern', 'url', 'query', 'description'];

export function newTurnState(): TurnState {
  return {
    text: '',
    earlierAnswers: '',
    denied: [],
    session: null,
    outputTokens: 0,
    sessionOutputTokens: null,
    requests: 0,
    costUsd: null,
    limits: NO_LIMIT_STATUS,
    answered: false,
    tools: [],
    runningTools: new Set(),
    stderrTail: [],
  };
}

export function noteText(state: TurnState, text: string): void {
  if (text.trim()) state.text = clipMiddle(text, MAX_ANSWER_LENGTH);
}

/** A hook has made the agent go on after an answer. What it says next is added to that answer, and does not replace it. */
export function keepAnswer(state: TurnState, answer: string): void {
  state.earlierAnswers = answerOf({ ...state, text: answer });
}

export function answerOf({ earlierAnswers, text }: TurnState): string {
  if (earlierAnswers.endsWith(text)) return earlierAnswers;
  return earlierAnswers ? clipMiddle(`${earlierAnswers}\n\n${text}`, MAX_ANSWER_LENGTH) : text;
}

export function noteDenied(state: TurnState, call: string): void {
  state.denied = [...new Set([...state.denied, oneLine(clip(call, 1000), 200)])].slice(0, DENIALS_KEPT);
}

/** The id goes back on a command line and into a file name, so only a plain one is taken. */
export function noteSession(state: TurnState, id: unknown): void {
  if (/^\w[\w.-]{0,127}$/.test(string(id))) state.session = string(id);
}

export function noteStderr(state: TurnState, line: string): void {
  if (line.trim()) state.stderrTail = [...state.stderrTail, clip(line, 1000)].slice(-STDERR_LINES_KEPT);
}

export function startTool(state: TurnState, id: unknown, name: string, input: unknown): void {
  state.tools = [...state.tools, describeCall(name, input)].slice(-TOOLS_SHOWN);
  if (state.runningTools.size < MAX_RUNNING_TOOLS) state.runningTools.add(toolKey(id));
}

export function describeCall(name: string, input: unknown): string {
  const subject = SUBJECT_KEYS.map((key) => string(fields(input)[key])).find(Boolean) ?? '';
  return oneLine(`${clip(name, 60)} ${clip(subject, 400)}`, 160);
}

export function endTool(state: TurnState, id: unknown): boolean {
  return state.runningTools.delete(toolKey(id));
}

export function progressOf(state: TurnState, mustEnd: boolean): Progress {
  const { session, answered, tools, outputTokens } = state;
  const toolRunning = !answered && state.runningTools.size > 0;
  const usage = state.limits.windows;
  return { session, toolRunning, answered, mustEnd: mustEnd && !answered, tools, outputTokens, usage };
}

function toolKey(id: unknown): string {
  return clip(string(id), 200);
}
