import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeFailure, runnerOutputOf, runnerTurn } from '../../../../activities/process/flow/run-flow.ts';
import { startTurn, watchTurn } from '../../../../activities/process/start-turn.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const entry = 'file:///my%20project/loop.mjs';

/** Enters a round whose body begins on line 2, answering its calls with `answers`, until it stops for another reason. */
async function enter(body, answers = [], calls = []) {
  const source = { entry, files: { [entry]: `export default { async round({ task, ask, sh }) {\n${body}\n} };` } };
  const turn = runnerTurn({ source, round: { n: 1, task: 'Go.', settings: {}, agents: [], calls } });
  const folder = join(scratchFolder(), 'turn');
  await startTurn(folder, { ...turn, cwd: '/', env: { PATH: process.env.PATH } });
  const output = runnerOutputOf((await watchTurn(folder, new AbortController().signal)).result);
  if (output.kind === 'failed')
    return `${describeFailure(output, source, '/my project')}${output.agentFailed ? ' (the agent)' : ''}`;
  if (output.kind !== 'call' || answers.length === 0) return output;
  return enter(body, answers.slice(1), [...calls, { digest: output.digest, result: answers[0] }]);
}

const said = (text) => ({ text, ok: true });

test.each([
  ['throw "no";', /^loop.mjs: the round threw 'no'/],
  ['\nprocess.exit(0);', /^loop.mjs:3: the round called process.exit\(0\)/],
  ['process.kill(process.pid, "SIGKILL");', /^loop.mjs: its code could not finish. .*SIGKILL/],
  ['await new Promise(() => {});', /waits for a promise that nothing will resolve/],
  ['await new Promise(() => setTimeout(() => null.x));', /^loop.mjs:2: the round threw TypeError/],
  ['return { state: 1 };', /called neither ask nor sh/],
  ['return { don: true };', /returned the key "don"/],
  ['return { done: "no" };', /done: 'no'. It must be true or false/],
  ['return { done: true, state: 1n };', /a state that is not JSON/],
  ['await ask(undefined);', /^loop.mjs:2: .*ask: expected a prompt, found nothing/],
  ['await ask(task, { readonly: true });', /expected options among .* found 'readonly'/],
  ['await ask(task, { schema: { type: "text" } });', /^loop.mjs:2: .*schema is invalid/],
  ['await sh("true", { timeout: "5m" });', /expected timeout to be a number of seconds/],
  ['await import("./late.mjs");', /"\.\/late.mjs" was not copied at the launch/],
])('%j is stuck', async (body, problem) => {
  expect(await enter(body)).toMatch(problem);
});

test('a round may end the loop with no call', async () => {
  expect(await enter('return { done: true };')).toEqual({ kind: 'returned', done: true });
});

test('a new call cannot be caught, and is passed on whole whatever the flow prints', async () => {
  const body = `process.stdout.write('x'.repeat(300_000));
    try { await ask('é'.repeat(900_000)); } finally { await sh('clean up'); }`;

  expect((await enter(body)).call).toEqual({ kind: 'ask', prompt: 'é'.repeat(900_000), readOnly: false });
});

test('calls that are made together are performed in order', async () => {
  const body = "return { state: (await Promise.all([ask('a'), ask('b')])).map(({ text }) => text) };";

  expect(await enter(body, [said('A'), said('B')])).toMatchObject({ state: ['A', 'B'] });
});

test('a round may make 100 calls and no more, and no fewer than it did before', async () => {
  const { digest } = await enter("await sh('true');");
  const calls = Array(100).fill({ digest, result: { code: 0, output: '' } });
  const making = (count) => enter(`for (let i = 0; i < ${count}; i++) await sh('true');`, [], calls);

  expect(await making(100)).toMatchObject({ kind: 'returned' });
  expect(await making(101)).toMatch(/^loop.mjs:2: the round made more than 100 calls/);
  expect(await making(99)).toMatch(/returned after 99 calls, but made 100 before/);
});

test('a value need not be an object, and the third wrong answer throws', async () => {
  const body = "return { state: (await ask(task, { schema: { type: 'array', items: { type: 'integer' } } })).value };";

  expect(await enter(body, [said('Found:\n```json\n[\n1, 2]\n```\nThat is all.')])).toMatchObject({ state: [1, 2] });
  expect(await enter(body, [said(''), said('No.'), said('["a"]')])).toMatch(
    /^loop.mjs:2: .*3 answers in a row did not match the schema: value\/0 must be integer\.$/,
  );
});

test('a turn that failed gives no value, and three of them are named as the cause', async () => {
  const body = "return { state: (await ask(task, { schema: { type: 'object' } })).value };";
  const failed = { text: '{"error": "overloaded"}', ok: false };

  expect(await enter(body, [failed, said('{"done": true}')])).toHaveProperty('state', { done: true });
  expect(await enter(body, [failed, failed, failed])).toMatch(
    /^loop.mjs:2: .*ask: 3 turns in a row gave no value, and the last one failed or timed out.* \(the agent\)$/,
  );
});
