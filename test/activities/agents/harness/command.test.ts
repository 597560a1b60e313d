import { expect, test } from 'vitest';
import { adapterFor, agentOf, parseAgent } from '../../../../activities/agents/harness/registry.ts';
import { exited, NOW, reducerFed, turnRequest } from './replay.ts';

const command = adapterFor('command');
const entry = (words, agent = 'command', args = []) => ({ ...parseAgent(agent), command: words, args });

test('the program gets the prompt on stdin, and the model and effort of this entry alone', async () => {
  const site = { cwd: '/', scratch: '/', env: { PATH: '/bin', OUROBOROS_MODEL: 'outer' } };

  expect(await command.invoke(turnRequest(entry(['./agent', '-a'], 'command:high', ['-b'])), site)).toEqual({
    file: './agent',
    args: ['-a', '-b'],
    env: { PATH: '/bin', OUROBOROS_EFFORT: 'high' },
    stdin: 'Do the task.',
  });
  expect((await command.invoke(turnRequest(entry(['x'], 'command/big')), site)).env.OUROBOROS_MODEL).toBe('big');
});

test('exit 0 is a success whatever was said', () => {
  const outcome = reducerFed('command', ['Usage limit reached', '', '  indented']).finish(exited(0));

  expect(outcome).toMatchObject({ kind: 'ok', text: 'Usage limit reached\n\n  indented' });
});

test.each([
  ['stderr', 'Usage limit reached. Try again in 5 minutes.', { kind: 'limit', resetsAt: NOW + 300_000 }],
  ['stdout', 'Usage limit reached. Try again in 5 minutes.', { kind: 'limit', resetsAt: NOW + 300_000 }],
  ['stderr', 'Not logged in', { kind: 'auth' }],
  ['stderr', 'Credit balance is too low', { kind: 'credits' }],
  ['stderr', 'API Error: 529 Overloaded', { kind: 'transient' }],
  ['stderr', 'It broke', { kind: 'error', detail: 'The command exited with code 3: It broke' }],
])('a failure whose %s ends in "%s" is read', (stream, line, expected) => {
  const reducer = reducerFed('command', ['Half done.']);
  reducer.push(stream, line);

  expect(reducer.finish(exited(3))).toMatchObject({ ...expected, text: expect.stringContaining('Half done.') });
});

test('a limit mentioned long before the end, or by a program that was killed, is none', () => {
  const early = reducerFed('command', ['I fixed the usage limit banner.', ...Array(20).fill('working')]);
  const killed = reducerFed('command', ['I am fixing the usage limit banner.']);

  expect(early.finish(exited(1)).kind).toBe('error');
  expect(killed.finish({ code: null, signal: 'SIGKILL', at: NOW }).kind).toBe('error');
});

test('both ends of a huge output are kept', () => {
  const { text } = reducerFed('command', ['first', ...Array(20_000).fill('x'.repeat(999)), '42']).finish(exited());

  expect(text.length).toBeLessThan(600_000);
  expect(text).toMatch(/^first\n.*characters left out.*x\n42$/s);
});

test('each command is an account of its own, whose name gives nothing away', () => {
  const accounts = [['a', 'secret'], ['a', 'secret'], ['a secret']].map((words) => agentOf(entry(words)).account);

  expect(accounts[0]).toMatch(/^command-[0-9a-f]{8}$/);
  expect(accounts.map((account) => account === accounts[0])).toEqual([true, true, false]);
});

test.each([
  [['sh'], 'ready'],
  [['./sh'], 'ready'],
  [['no-such-program'], 'missing'],
  [['/bin'], 'missing'],
  [null, 'missing'],
])('the command %j is %s', async (words, state) => {
  expect((await command.probe(entry(words), { PATH: '/bin', PWD: '/bin' }, 'auto')).state).toBe(state);
});
