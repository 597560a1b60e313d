// The process that runs a user's flow. It enters one round, gives each call the result that it had before, and exits at
// the first call that has none, or when the round returns.

import { readFileSync, writeSync } from 'node:fs';
import { register } from 'node:module';
import { inspect } from 'node:util';
import { hasCode } from '../../../core/errors.ts';
import type { Flow } from '../../../core/flows/user/api.ts';
import type { FlowFailure, RoundInput, RunnerInput, RunnerOutput } from '../../../core/flows/user/protocol.ts';
import { plural } from '../../../core/text.ts';
import { DETERMINISM_RULE, replayCalls } from './calls.ts';
import { AgentFailed } from './json-answer.ts';
import { OUTPUT_MARK } from './program.ts';
import { describeFlow, readResult } from './shape.ts';

/** The bundle of `imports.ts`, beside this one. */
const IMPORT_HOOKS = './flow-imports.js';

const { source, round } = JSON.parse(readFileSync(0, 'utf8')) as RunnerInput;
const exit = process.exit.bind(process);
let subject = 'the file';

/** Exits at once, so that no `catch` or `finally` of the flow runs. */
function finish(output: RunnerOutput): never {
  process.removeAllListeners('exit');
  let bytes = Buffer.from(`\n${OUTPUT_MARK}${JSON.stringify(output)}\n`);
  while (bytes.length > 0) {
    try {
      bytes = bytes.subarray(writeSync(1, bytes));
    } catch (error) {
      if (!hasCode(error, 'EAGAIN')) throw error;
    }
  }
  return exit(0);
}

/** Fails at the flow's innermost line in the stack of `error`. */
function fail(problem: string, error: unknown = new Error()): never {
  const at = lineIn(error instanceof Error ? String(error.stack) : '');
  finish({ kind: 'failed', problem, at, agentFailed: error instanceof AgentFailed || undefined });
}

function lineIn(stack: string): FlowFailure['at'] {
  const places = [...stack.matchAll(/(file:\/\/\S+?):(\d+)\b/g)].map(([, url = '', line]) => ({
    url,
    line: Number(line),
  }));
  return places.find(({ url }) => url in source.files);
}

function threw(error: unknown): never {
  fail(`${subject} threw ${error instanceof Error ? `${error.name}: ${error.message}` : inspect(error)}`, error);
}

async function enter(flow: Flow, input: RoundInput): Promise<RunnerOutput> {
  const { n, task, settings, state, calls } = input;
  const { ask, sh, made } = replayCalls(input, finish, fail);
  subject = 'the round';
  const result = readResult(await flow.round({ n, task, settings, state, ask, sh }));
  if (result.kind === 'failed') return result;
  if (made() < calls.length)
    fail(`the round returned after ${plural(made(), 'call')}, but made ${calls.length} before. ${DETERMINISM_RULE}`);
  if (made() === 0 && !result.done)
    fail('the round called neither ask nor sh, so it would repeat for ever. Make a call, or return { done: true }.');
  return result;
}

process.title = 'ouroboros-flow';
Error.stackTraceLimit = 50;
process.on('uncaughtException', threw).on('unhandledRejection', threw);
process.on('beforeExit', () => fail(`${subject} waits for a promise that nothing will resolve.`));
process.on('exit', (code) => fail(`${subject} called process.exit(${code}). To end the loop, return { done: true }.`));
register(IMPORT_HOOKS, import.meta.url, { data: source });

import(source.entry)
  .then(async ({ default: flow }) => {
    const description = describeFlow(flow);
    finish(round && description.kind === 'loaded' ? await enter(flow, round) : description);
  })
  .catch(threw);
