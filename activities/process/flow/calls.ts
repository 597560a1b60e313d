// `ask` and `sh`, as a flow's round sees them.

import type { Answer, Round, ShellResult } from '../../../core/flows/user/api.ts';
import type { CallResult, FlowCall, RoundInput, RunnerOutput } from '../../../core/flows/user/protocol.ts';
import { isMap } from '../../../core/is-map.ts';
import { digest } from '../../store/digest.ts';
import { askForJson } from './json-answer.ts';
import { shown } from './shape.ts';

const MAX_CALLS = 100;
const MAX_PROMPT_BYTES = 2 * 2 ** 20;
/** Linux takes no longer argument than 128 KB. */
const MAX_COMMAND_BYTES = 100 * 1024;

export const DETERMINISM_RULE = 'Read files, the time and chance through sh.';

/** Neither `finish` nor `fail` returns, so a flow cannot catch them. Bad arguments throw, like any function's. */
export function replayCalls(
  { calls, agents }: RoundInput,
  finish: (output: RunnerOutput) => never,
  fail: (problem: string) => never,
): Pick<Round, 'ask' | 'sh'> & { made(): number } {
  let made = 0;

  function resultOf(call: FlowCall): CallResult {
    const [earlier, own] = [calls[made++], digest(JSON.stringify(call), 16)];
    if (made > MAX_CALLS)
      fail(`the round made more than ${MAX_CALLS} calls. Return a state, and go on in the next round.`);
    if (!earlier) return finish({ kind: 'call', digest: own, call });
    if (earlier.digest === own) return earlier.result;
    return fail(
      `the round asked for something else when it was entered again, in call ${made} (${call.kind}). ${DETERMINISM_RULE}`,
    );
  }

  async function ask<Value>(prompt: unknown, options: unknown): Promise<Answer<Value>> {
    const { agent, session, readOnly, schema } = optionsOf('ask', options, ['agent', 'session', 'readOnly', 'schema']);
    const text = textOf('ask', 'prompt', prompt, MAX_PROMPT_BYTES);
    if (agent !== undefined && (typeof agent !== 'string' || !agents.includes(agent)))
      throw new Error(`ask: no agent is named ${shown(agent)}. Name one with -a ${String(agent)}=AGENT.`);
    if (session && session !== true && (typeof session !== 'string' || session.length > 200))
      throw new TypeError(`ask: expected session to be a short name or true, found ${shown(session)}.`);
    if (schema !== undefined && !isMap(schema))
      throw new TypeError(`ask: expected schema to be a JSON Schema, found ${shown(schema)}.`);
    const how = { agent, session: session ? String(session) : undefined, readOnly: Boolean(readOnly) };
    const turn = (words: string): Answer<Value> => resultOf({ kind: 'ask', prompt: words, ...how }) as Answer<Value>;
    return schema ? askForJson(turn, text, schema) : turn(text);
  }

  async function sh(line: unknown, options: unknown): Promise<ShellResult> {
    const { timeout } = optionsOf('sh', options, ['timeout']);
    const command = textOf('sh', 'command', line, MAX_COMMAND_BYTES);
    if (command.includes('\0')) throw new TypeError('sh: a command cannot hold a zero byte.');
    if (timeout !== undefined && !(typeof timeout === 'number' && timeout > 0 && timeout < 1e9))
      throw new TypeError(`sh: expected timeout to be a number of seconds, found ${shown(timeout)}.`);
    return resultOf({ kind: 'sh', command, timeoutMs: timeout && timeout * 1000 }) as ShellResult;
  }

  return { ask, sh, made: () => made };
}

function textOf(caller: string, what: string, value: unknown, maxBytes: number): string {
  if (typeof value !== 'string' || value.trim() === '')
    throw new TypeError(`${caller}: expected a ${what}, found ${shown(value)}.`);
  if (Buffer.byteLength(value) > maxBytes)
    throw new RangeError(`${caller}: the ${what} is over the limit of ${maxBytes / 1024} KB.`);
  return value;
}

/** A mistyped `readOnly` must not give the agent write access. */
function optionsOf(caller: string, options: unknown, known: string[]): Record<string, unknown> {
  const given = options ?? {};
  const unknown = isMap(given) ? Object.keys(given).find((key) => !known.includes(key)) : given;
  if (isMap(given) && unknown === undefined) return given;
  throw new TypeError(`${caller}: expected options among { ${known.join(', ')} }, found ${shown(unknown)}.`);
}
