// Checks what a flow exports, and what its round returns.

import { inspect } from 'node:util';
import { closestName } from '../../../core/config/spelling.ts';
import { messageOf } from '../../../core/errors.ts';
import { AGENT_NAME, SETTING_NAME } from '../../../core/flows/user/names.ts';
import type { FlowDescription, FlowFailure, RunnerOutput, SettingValues } from '../../../core/flows/user/protocol.ts';
import { isMap } from '../../../core/is-map.ts';
import { formatBytes, oneLine } from '../../../core/text.ts';

const MAX_STATE_BYTES = 2 * 2 ** 20;

export function describeFlow(flow: unknown): FlowDescription | FlowFailure {
  const failed = (problem: string, key?: string): FlowFailure => ({ kind: 'failed', problem, key });
  if (!isMap(flow))
    return failed(`expected "export default { async round({ task, ask }) { ... } }", found ${shown(flow)}.`);
  const { round, summary = '', agents = [], settings = {} } = flow;
  if (typeof round !== 'function') {
    const key = Object.keys(flow).find((name) => closestName(name, ['round'])) ?? 'round';
    const found = key === 'round' ? shown(round) : `"${key}"`;
    return failed(`expected the default export to have a function "round", found ${found}.`, key);
  }
  if (typeof summary !== 'string') return failed(`summary: expected text, found ${shown(summary)}.`, 'summary');
  if (!Array.isArray(agents) || !agents.every((name) => typeof name === 'string' && AGENT_NAME.test(name)))
    return failed(`agents: expected a list of names, such as ['reviewer'], found ${shown(agents)}.`, 'agents');
  if (!isMap(settings))
    return failed(`settings: expected defaults, such as { tries: 3 }, found ${shown(settings)}.`, 'settings');
  for (const [name, value] of Object.entries(settings)) {
    if (!SETTING_NAME.test(name))
      return failed(`settings: expected a name such as max_tries, found ${shown(name)}.`, name);
    if (typeof value !== 'string' && typeof value !== 'boolean' && !Number.isFinite(value))
      return failed(`settings.${name}: expected text, a number or a boolean, found ${shown(value)}.`, name);
  }
  return { kind: 'loaded', summary, agents, settings: settings as SettingValues };
}

export function readResult(returned: unknown): Extract<RunnerOutput, { kind: 'returned' | 'failed' }> {
  const result = returned ?? {};
  const failed = (problem: string): FlowFailure => ({ kind: 'failed', problem: `the round returned ${problem}` });
  if (!isMap(result)) return failed(`${shown(result)}. Return { done, state }, or nothing.`);
  const { done = false, state, ...others } = result;
  const [other] = Object.keys(others);
  if (other) return failed(`the key "${other}". Only done and state are known: keep all else in state.`);
  // The text "no" would count as true.
  if (done && done !== true) return failed(`done: ${shown(done)}. It must be true or false.`);
  try {
    const json = JSON.stringify({ state });
    if (Buffer.byteLength(json) <= MAX_STATE_BYTES)
      return { kind: 'returned', done: done === true, state: JSON.parse(json).state };
    return failed(`a state of more than ${formatBytes(MAX_STATE_BYTES)}. Keep so much in a file.`);
  } catch (error) {
    return failed(`a state that is not JSON: ${messageOf(error)}`);
  }
}

export function shown(value: unknown): string {
  if (value instanceof Promise) return 'a promise, which needs an await';
  return value === undefined ? 'nothing' : oneLine(inspect(value, { depth: 0 }), 80);
}
