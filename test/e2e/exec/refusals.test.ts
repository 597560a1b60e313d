import { expect, test } from 'vitest';
import { workspace } from './workspace.ts';

const ralph = ['-f', 'ralph_loop', '-a', 'claude'];

test.each([
  [['-f', 'ralf', '-a', 'claude', 'Go.'], /Unknown flow "ralf"\. Choose one of: .*goal, ralph_loop, stateful_ralph/],
  [['-f', 'goal', '-a', 'gemini', 'Go.'], /Unknown harness "gemini"\. Choose one of: claude, codex, pi, command/],
  [['-f', 'goal', '-a', 'claude', '-a', 'pi', 'Go.'], /pi has none\. Choose one of: claude, codex\./],
  [['-f', 'ralph_loop', '-a', 'command', 'Go.'], /needs a program/],
  [[...ralph, ' \n'], /The task is empty/],
  [[...ralph, 'make', 'it', 'fast'], /Expected one task, found 3 arguments/],
  [[...ralph, '--budget', '-1', 'Go.'], /--budget: expected millions of output tokens.* found "-1"/],
  [[...ralph, '--bugdet', '1', 'Go.'], /Unknown option "--bugdet"\. The settings of ralph_loop are: budget, rest\./],
  [[...ralph, '--juice', '5', 'Go.'], /--juice: unknown setting\. The settings of ralph_loop are: budget, rest\./],
  [[...ralph, '-c', 'loop.yml', 'Go.'], /loop\.yml:2: budgte: unknown setting\. Did you mean "budget"\?/],
  [[...ralph, '--commit', '--', '--go'], /is not a git repository/],
])('exec %j exits 2 and starts nothing', async (args, complaint) => {
  const loop = workspace();
  loop.write('loop.yml', 'rest: 1\nbudgte: 2\n');

  const { exitCode, stderr } = await loop.attempt(['exec', ...args]);

  expect(stderr).toMatch(complaint);
  expect(exitCode).toBe(2);
  expect(loop.launch()).toBeUndefined();
});
