import { expect, test } from 'vitest';
import { adapterFor, agentOf, parseAgent } from '../../../activities/agents/harness/registry.ts';
import { fixed_juice_ralph } from '../../../core/flows/fixed-juice-ralph.ts';

const SETTINGS = { juice: 2000, over: 300_000, slack: 0.15 };

/** The effort of `agent` after these turns, each `[agent, tokens, requests, seconds]`, taken one after another. */
function effortAfter(turns, agent = 'claude') {
  let at = 1e12;
  const earlier = turns.map(([label, outputTokens, requests = 1, seconds = 10]) => {
    at += seconds * 1000;
    const observation = { agent: agentOf(parseAgent(label)), at };
    return { turns: [{ end: { outputTokens, requests, ms: seconds * 1000, observation } }] };
  });
  const entry = parseAgent(agent);
  return fixed_juice_ralph.effort({ earlier, settings: SETTINGS }, agentOf(entry), adapterFor(entry.harness).efforts);
}

test.each([
  [1699, 'xhigh'],
  [1700, 'high'],
  [2300, 'high'],
  [2301, 'medium'],
  [90_000, 'medium'],
])('after %i tokens a request at high, the effort is %s', (tokens, effort) => {
  expect(effortAfter([['claude:high', tokens]])).toBe(effort);
});

test('it stays at the ends of the ladder', () => {
  expect(effortAfter([['claude:max', 1]])).toBe('max');
  expect(effortAfter([['claude:low', 9000]])).toBe('low');
});

test('the average is over requests, not rounds', () => {
  const many = ['claude:high', 9000, 9];
  expect(effortAfter([many, ['claude:high', 5000, 1]])).toBe('xhigh');
});

test('a turn counts for as much of it as lies in the window', () => {
  const heavy = ['claude:high', 50_000, 10, 1000];
  const light = (seconds) => ['claude:high', 1000, 1, seconds];
  expect(effortAfter([heavy, light(200)])).toBe('medium');
  expect(effortAfter([heavy, light(267)])).toBe('high');
  expect(effortAfter([heavy, light(300)])).toBe('xhigh');
});

test('a try that was refused before any request moves nothing', () => {
  const refused = ['claude:medium', 0, 0];
  expect(effortAfter([['claude:high', 9000], refused, refused])).toBe('medium');
});

test('each agent of a chain has its own rung, on its own ladder', () => {
  const turns = [
    ['claude:high', 100],
    ['pi:low', 9000],
  ];
  expect(effortAfter(turns, 'claude:low')).toBe('xhigh');
  expect(effortAfter(turns, 'pi')).toBe('minimal');
});

test("a new agent starts at its typed effort, else at the loop's rung by name, else in the middle", () => {
  expect(effortAfter([['claude:low', 2000]], 'pi:high')).toBe('high');
  expect(effortAfter([['claude:low', 2000]], 'pi')).toBe('low');
  expect(effortAfter([['pi:minimal', 2000]], 'claude')).toBe('high');
  expect(effortAfter([], 'pi')).toBe('medium');
});
