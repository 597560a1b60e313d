import type { TurnFacts } from '../../../../core/outcome.ts';
import { clip, clipMiddle, oneLine } from '../../../../core/text.ts';
import type { Progress } from '../../../process/turn.ts';
import { EMPTY_GAUGE, type Gauge } from '../usage/gauge.ts';
import { fields, string } from './fields.ts';

/** What every CLI's reducer keeps, all of it bounded. */
export interface Tally extends Omit<TurnFacts, 'usage'> {
  gauge: Gauge;
  answered: boolean;
  tools: string[];
  runningTools: Set<string>;
  /** The CLI's last lines on stderr: all that there is to go on when it fails to start. */
  complaints: string[];
}

const LONGEST_ANSWER = 512 * 1024;
const TOOLS_SHOWN = 5;
const MOST_RUNNING = 256;
const COMPLAINTS_KEPT = 8;
const TELLING_INPUTS = ['command', 'file_path', 'path', 'pattern', 'url', 'query', 'description'];

export function newTally(): Tally {
  return {
    text: '',
    session: null,
    outputTokens: 0,
    sessionOutputTokens: null,
    requests: 0,
    costUsd: null,
    gauge: EMPTY_GAUGE,
    answered: false,
    tools: [],
    runningTools: new Set(),
    complaints: [],
  };
}

export function noteText(tally: Tally, text: string): void {
  if (text.trim()) tally.text = clipMiddle(text, LONGEST_ANSWER);
}

/** The id goes back on a command line and into a file name, so only a plain one is taken. */
export function noteSession(tally: Tally, id: unknown): void {
  if (/^\w[\w.-]{0,127}$/.test(string(id))) tally.session = string(id);
}

export function noteComplaint(tally: Tally, line: string): void {
  if (line.trim()) tally.complaints = [...tally.complaints, clip(line, 1000)].slice(-COMPLAINTS_KEPT);
}

export function startTool(tally: Tally, id: unknown, name: string, input: unknown): void {
  const subject = TELLING_INPUTS.map((key) => string(fields(input)[key])).find(Boolean) ?? '';
  tally.tools = [...tally.tools, oneLine(`${clip(name, 60)} ${clip(subject, 400)}`, 160)].slice(-TOOLS_SHOWN);
  if (tally.runningTools.size < MOST_RUNNING) tally.runningTools.add(toolKey(id));
}

export function endTool(tally: Tally, id: unknown): boolean {
  return tally.runningTools.delete(toolKey(id));
}

export function progressOf(tally: Tally, mustEnd: boolean): Progress {
  const { session, answered, tools, outputTokens } = tally;
  const toolRunning = !answered && tally.runningTools.size > 0;
  const usage = tally.gauge.windows;
  return { session, toolRunning, answered, mustEnd: mustEnd && !answered, tools, outputTokens, usage };
}

function toolKey(id: unknown): string {
  return clip(string(id), 200);
}
