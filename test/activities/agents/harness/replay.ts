import { readFileSync } from 'node:fs';
import { adapterFor, parseAgent } from '../../../../activities/agents/harness/registry.ts';

export const NOW = Date.parse('2026-12-25T03:00:00Z');

export function turnRequest(entry, more = {}) {
  const defaults = { access: 'write', prompt: 'Do the task.', asGoal: false, resume: null };
  return { entry, ...defaults, billing: 'auto', allowOverage: false, ...more };
}

/** A reducer that has been fed these lines of stdout. An object stands for its JSON. */
export function reducerFed(harness, lines, { env = {}, ...request } = {}) {
  const site = { cwd: '/nowhere', scratch: '/nowhere', env: { HOME: '/nowhere', TZ: 'UTC', ...env } };
  const reducer = adapterFor(harness).reducer(turnRequest(parseAgent(harness), request), site);
  for (const line of lines) reducer.push('stdout', typeof line === 'string' ? line : JSON.stringify(line));
  return reducer;
}

export function exited(code = 0, at = NOW) {
  return { code, signal: null, at };
}

/** What a real CLI printed, such as `claude/usage-ok`: `{ stdout, stderr, exit, tz }`. */
export function capture(name) {
  const file = new URL(`../../../fixtures/captures/${name}.jsonl`, import.meta.url);
  const [header, ...stdout] = readFileSync(file, 'utf8').trimEnd().split('\n');
  return { ...JSON.parse(header), stdout };
}

export function replay(name, request = {}) {
  const { stdout, stderr, exit, tz } = capture(name);
  const reducer = reducerFed(/^[a-z]+/.exec(name)[0], stdout, { ...request, env: { TZ: tz } });
  for (const line of stderr) reducer.push('stderr', line);
  return reducer.finish(exit);
}
