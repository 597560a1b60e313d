import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  type FlowFailure,
  type FlowSource,
  type RunnerInput,
  type RunnerOutput,
  runnerOutputSchema,
} from '../../../core/flows/user/protocol.ts';
import { formatSpan, oneLine, withFullStop } from '../../../core/text.ts';
import { isWithin } from '../sandbox/policy.ts';
import type { TurnRequest, TurnResult } from '../turn.ts';
import { FLOW_RUNNER } from './program.ts';

/** How long a flow's own code may take to load, and to reach its next call or its end. */
const TIMEOUT_MS = 20_000;

/** The turn that runs a flow's code. In the sandbox it can only read. */
export function runnerTurn(input: RunnerInput): {
  request: Omit<TurnRequest, 'billing' | 'allowOverage'>;
  timeoutMs: number;
  idleTimeoutMs: null;
  keepBackground: false;
} {
  const entry = { harness: FLOW_RUNNER, model: null, effort: null, args: [], env: {}, command: null };
  const request = { entry, access: 'read' as const, prompt: JSON.stringify(input), asGoal: false, resume: null };
  return { request, timeoutMs: TIMEOUT_MS, idleTimeoutMs: null, keepBackground: false };
}

export function runnerOutputOf({ outcome }: TurnResult): RunnerOutput {
  if (outcome.kind === 'timeout') {
    const problem = `its code ran for ${formatSpan(TIMEOUT_MS)} without making a call or returning. Put slow work in sh.`;
    return { kind: 'failed', problem };
  }
  if (outcome.kind !== 'ok') return { kind: 'failed', problem: `its code could not finish. ${outcome.detail}` };
  try {
    return runnerOutputSchema.parse(JSON.parse(outcome.text));
  } catch {
    return { kind: 'failed', problem: 'its process gave an answer that cannot be read.' };
  }
}

/** `my-loop.mjs:12: the round threw ...`, with the path as seen from `dir`. */
export function describeFailure({ problem, at }: FlowFailure, { entry, files }: FlowSource, dir: string): string {
  const place = at && Object.hasOwn(files, at.url) ? `${shownPath(at.url, dir)}:${at.line}` : shownPath(entry, dir);
  return `${place}: ${withFullStop(oneLine(problem, 600))}`;
}

export function shownPath(url: string, dir: string): string {
  const path = fileURLToPath(url);
  return isWithin(path, dir) ? relative(dir, path) : path;
}
