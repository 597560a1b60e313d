import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EXAMPLES, exampleCommand } from '../../support/flow-examples.ts';
import { executionsOf, replayAll } from '../../support/histories.ts';
import { scratchHome } from '../../support/host.ts';
import { hasSandbox } from '../../support/sandbox.ts';
import { scratchFolder, until, writeFiles } from '../../support/scratch.ts';
import { TASK, workspace } from './workspace.ts';

/** Runs an example by the manual's own command, with another model of the scripted Claude Code in place of Codex. */
function runExample(loop, name, ...more) {
  loop.write(name, EXAMPLES[name]);
  const args = exampleCommand(name).map((word) => word.replace('codex', 'claude/other').replace(/^10$/, '4'));
  return loop.ouroboros(...args, ...more);
}

test("the manual's reviewer ends the loop, once it has answered in the right form", async () => {
  const loop = workspace(({ n, model, prompt }) => {
    if (model !== 'other') return;
    if (n === 1) return 'Not yet.\n```json\n{"done": false, "missing": "a benchmark"}\n```';
    return prompt.includes('could not be used') ? 'So: {"done": true, "missing": "",}' : '{"done": "yes"}';
  });
  loop.write('TASK.md', TASK);

  const printed = await runExample(loop, 'review.mjs');

  const calls = loop.claude.calls();
  expect(calls.map(({ n, role }) => `${n} ${role}`)).toEqual([
    '1 actor',
    '1 critic',
    '2 actor',
    '2 critic',
    '2 critic',
  ]);
  expect(calls[0].prompt).toBe(TASK);
  expect(calls[2].prompt).toContain('found this missing:\na benchmark');
  expect(calls[4].prompt).toMatch(/must have required property 'missing'.*value\/done must be boolean/);
  expect(printed).toMatch(
    /agent +reviewer=claude\/other.*started on reviewer=claude\/other.*because its flow is done/s,
  );
  expect(await loop.status()).toMatchObject({ run: 'review', stopReason: 'done', outputTokens: 500, needs: [] });
  expect((await loop.report()).iterations).toHaveLength(2);

  await loop.exec('./review.mjs', '-a', 'claude', '-a', 'reviewer=claude/other', '--budget', '0.0001');
  expect(loop.claude.calls().slice(5)).toMatchObject([{ n: 1, prompt: TASK }]);
  expect(loop.view()).toMatchObject({ stopped: { reason: 'budget' }, iterations: [{ did: 'Cut short by a stop.' }] });
});

test("the manual's two agents take turns in sessions of their own, and the state outlasts a stop", async () => {
  const loop = workspace();
  loop.write('TASK.md', TASK);
  const agents = ['-a', 'first=claude', '-a', 'second=claude/other', '--max-iterations', '1'];

  await runExample(loop, 'take-turns.mjs');
  await loop.exec('./take-turns.mjs', ...agents);
  await loop.ouroboros('exec', '-f', 'take-turns.mjs', ...agents, 'Another task.');

  const calls = loop.claude.calls();
  const [first, second] = calls.map(({ session }) => session);
  expect(calls.map(({ model }) => model)).toEqual([null, 'other', null, 'other', null, 'other']);
  expect(calls.map(({ session }) => session)).toEqual([first, second, first, second, first, second]);
  expect(first).not.toBe(second);
  expect(calls[4].prompt).toContain('has just said:\nDid round 4.');
  expect(calls[5].prompt).toBe('Another task.');
});

test("the manual's checklist commits a round for each box, and goes on until the tests pass", async () => {
  const loop = workspace(
    ({ prompt, fs }) => {
      if (prompt.includes('the tests fail')) fs.writeFileSync('fixed', '');
      else fs.writeFileSync('TODO.md', fs.readFileSync('TODO.md', 'utf8').replace('[ ]', '[x]'));
      return `Subject: ${prompt.includes('the tests fail') ? 'Fix the tests' : prompt.split('\n').at(-1)}`;
    },
    { git: true, files: { 'TODO.md': '- [ ] Lexer\n- [ ] Parser\n' } },
  );
  writeFiles(loop.claude.env.CLAUDE_CONFIG_DIR, { 'bin/make': '#!/bin/sh\ncat fixed\n' });
  chmodSync(join(loop.claude.env.CLAUDE_CONFIG_DIR, 'bin/make'), 0o755);

  const printed = await runExample(loop, 'checklist.mjs', '--test', 'make check');

  expect(loop.git('log', '--format=%s', '-3', 'ouroboros/checklist')).toBe('Fix the tests\nParser\nLexer');
  expect(loop.claude.calls()[2].prompt).toContain('fixed: No such file');
  expect(printed).toMatch(/test make check.*make check: exit code 1.*make check: exit code 0/s);
  expect(loop.view().iterations.map(({ outcome }) => outcome)).toEqual(['kept', 'kept', 'kept', 'unchanged']);
  expect(loop.view().stopped.reason).toBe('done');
});

test('the host is killed between two calls, in a command and in a turn, and nothing is repeated', async () => {
  const [home, marks] = [scratchHome(), scratchFolder()];
  const loop = workspace(
    async ({ prompt, gate, fs }) => {
      fs.appendFileSync(prompt === 'look' ? 'by-reader.txt' : 'log.txt', `${prompt}\n`);
      if (prompt === 'four') await gate('turn');
    },
    { home, git: true },
  );
  // The flow breaks the rule, to hold its own code still between two calls.
  writeFiles(home.folder, {
    'flows/steps.mjs': `import { existsSync, writeFileSync } from 'node:fs';
      import { setTimeout as sleep } from 'node:timers/promises';
      export default { async round({ ask, sh }) {
        await sh('echo one >> log.txt');
        await ask('two');
        writeFileSync('${marks}/between', '');
        while (!existsSync('${marks}/go')) await sleep(20);
        await sh('echo three >> log.txt; touch ${marks}/in-sh; until test -e ${marks}/on; do sleep 0.1; done');
        await ask('look', { readOnly: true });
        await ask('four');
        const slow = await sh('echo so far; sleep 600', { timeout: 3 });
        await sh(\`echo \${slow.code} >> log.txt\`);
        return { done: true };
      } };`,
  });
  const command = () => loop.exec('steps', '--commit', '--detach');
  async function crash(release) {
    await home.end();
    release();
    expect(await command()).toContain('was interrupted, and goes on');
  }

  await command();
  await until(() => existsSync(join(marks, 'between')));
  await crash(() => writeFiles(marks, { go: '' }));
  await until(() => existsSync(join(marks, 'in-sh')));
  expect((await loop.status()).now).toContain('running `echo three');
  await crash(() => writeFiles(marks, { on: '' }));
  await loop.claude.reached('turn');
  await crash(() => loop.claude.open('turn'));

  expect(await loop.stopped()).toMatchObject({ stopReason: 'done', iterations: [{ outcome: 'kept' }] });
  expect(loop.claude.calls().map(({ prompt }) => prompt)).toEqual(['two', 'look', 'four']);
  expect(loop.git('show', 'ouroboros/steps:log.txt')).toBe('one\ntwo\nthree\nfour\n124');
  expect(loop.git('log', '--format=', '--name-only', 'main..ouroboros/steps')).toBe('log.txt');
  const histories = await executionsOf(await home.client(), loop.launch().workflowId);
  expect(new Set(await replayAll(histories))).toEqual(new Set([undefined]));
});

test('a pause, a stop and a deadline each say that they wait only for the call in flight', async () => {
  const loop = workspace(({ gate }) => gate('turn'));
  loop.write('two.mjs', "export default { async round({ ask }) { await ask('One.'); await ask('Two.'); } };");

  expect(await loop.exec('./two.mjs', '--for', '1h', '--detach')).toContain('once the call in flight has ended');
  await loop.claude.reached('turn');
  expect(await loop.ouroboros('stop')).toContain('will stop after the call in flight');
  expect(await loop.ouroboros('pause')).toContain('Any call in flight is finished.');
  loop.claude.open('turn');

  await loop.stopped();
  expect(loop.claude.calls().map(({ prompt }) => prompt)).toEqual(['One.']);
});

test('a named agent falls back within its own chain, and a read-only call waits out a limit', async () => {
  const loop = workspace(({ hitLimit }) => hitLimit(), { config: {} });
  loop.write(
    '.ouroboros/flows/limits.mjs',
    `export default { async round({ ask }) {
      const { text } = await ask('Work.', { agent: 'worker' });
      await ask(text, { agent: 'reader', readOnly: true });
    } };`,
  );

  await loop.exec('limits', '-a', 'reader=claude', '-a', 'worker=claude', '-a', 'worker=command', '--detach');
  await loop.when(({ waiting }) => waiting);

  expect(loop.calls()).toMatchObject([{ role: 'actor', prompt: 'Work.' }]);
  expect(loop.claude.calls()).toHaveLength(1);
  expect(await loop.status()).toMatchObject({ state: 'waiting', blocked: [{ reason: 'limit' }] });

  loop.claude.play(() => {});
  await loop.ouroboros('pause');
  await loop.ouroboros('refresh');
  await loop.when(({ pause }) => pause === 'paused');
  await loop.ouroboros('resume');
  await until(() => loop.claude.calls()[1]);
  expect(loop.claude.calls()[1]).toMatchObject({ role: 'critic', prompt: 'Subject: Add work 1' });
});

test('a stuck round is named, and the same command takes up each mended file', async () => {
  const loop = workspace(async ({ n, gate, fs }) => {
    fs.writeFileSync('flow/words.mjs', "export const words = 'By the agent.';");
    if (n === 2) await gate('second');
  });
  async function adopt(body, words = 'Mine.') {
    loop.write('flow/words.mjs', `export const words = '${words}';`);
    loop.write(
      'flow/mine.mjs',
      `import { words } from './words.mjs';\nexport default { async round({ n, ask, sh }) {\n${body}\n} };`,
    );
    return loop.exec('flow/mine.mjs', '--detach');
  }
  async function need(pattern) {
    await loop.when(({ userFlow }) => pattern.test(userFlow?.stuck?.problem));
    return loop.status();
  }

  await adopt("await sh('true');\nnull.length;");
  const { worker } = loop.home.state().pids;
  expect(await need(/threw/)).toMatchObject({
    state: 'waiting',
    needs: [
      { kind: 'flow', text: expect.stringMatching(/^Round 1 is stuck. flow\/mine.mjs:4: the round threw TypeError/) },
    ],
  });
  expect(await loop.ouroboros('status')).toMatch(/^Needs you Round 1 is stuck/);
  expect(await adopt('for (;;);')).toContain('Round 1 starts again, with mine.mjs as you have edited it.');
  await need(/^flow\/mine.mjs: its code ran for 20s without/);
  await adopt("await sh('echo ' + Math.random());");
  await need(/:3: the round asked for something else/);

  await adopt('await ask(words); await ask(words); return { done: n === 3 };');
  await loop.claude.reached('second');
  expect((await loop.status()).needs).toEqual([]);
  expect(await adopt('await ask(words); return { done: true };', 'Edited.')).toContain('The next round runs mine.mjs');
  loop.claude.open('second');

  expect((await loop.stopped()).stopReason).toBe('done');
  expect(loop.claude.calls().map(({ n, prompt }) => `${n} ${prompt}`)).toEqual([
    ...['1 Mine.', '1 Mine.', '2 Mine.', '2 Mine.'],
    '3 Edited.',
  ]);
  expect(loop.home.state().pids.worker).toBe(worker);
});

test('a command that names the missing agent replaces the stuck loop', async () => {
  const loop = workspace();
  loop.write(
    'two.mjs',
    "export default { round: ({ ask }) => ask('Go.', { agent: 'b' }).then(() => ({ done: true })) };",
  );
  await loop.exec('./two.mjs', '--detach');
  await loop.when(({ userFlow }) => userFlow?.stuck?.problem.includes('Name one with -a b=AGENT'));

  await loop.exec('./two.mjs', '-a', 'b=claude');

  expect(loop.view()).toMatchObject({ stopped: { reason: 'done' }, iterations: [{ n: 1 }] });
});

test.skipIf(!hasSandbox)("in the sandbox the flow's own code only reads, from its first load on", async () => {
  const [outside, user] = [scratchFolder(), scratchFolder()];
  const env = { HOME: user, DEPLOY_TOKEN: '9fceb02d0ae598e95dc970b74767f19372d61af8' };
  const loop = workspace(undefined, { config: {}, env });
  loop.write(
    'confined.mjs',
    `import { writeFileSync } from 'node:fs';
    const refused = ['${outside}/by-code', 'by-code'].map((path) => {
      try { writeFileSync(path, ''); } catch (error) { return error.code; }
    });
    export default { async round({ sh }) {
      const { code } = await sh('touch ${outside}/by-sh');
      await sh(\`echo \${refused} \${code} \${process.env.DEPLOY_TOKEN} > by-sh\`);
      return { done: true };
    } };`,
  );
  const exec = (flow) => loop.attempt(['exec', '-f', flow, '-a', 'command', '--sandbox', 'Go.']);
  // A stuck loop of the same name, which has no sandbox, must not be given the file.
  loop.write('early/confined.mjs', 'export default { round() {} };');
  await loop.ouroboros('exec', '-f', 'early/confined.mjs', '-a', 'command', '--detach', 'Go.');
  await loop.when(({ userFlow }) => userFlow?.stuck);

  expect(await exec('./confined.mjs')).toMatchObject({ exitCode: 0 });
  expect(loop.read('by-sh')).toBe('EROFS,EROFS 1 undefined\n');
  expect([loop.read('by-code'), ...readdirSync(outside)]).toEqual([null]);

  writeFiles(user, { '.aws/keys.json': '{}' });
  loop.write('curious.mjs', `import '${user}/.aws/keys.json' with { type: 'json' };`);
  expect(await exec('./curious.mjs')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('sandbox hides') });
});
