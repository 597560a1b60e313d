import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseAgent } from '../../activities/agents/harness/registry.ts';
import { startTurn } from '../../activities/process/start-turn.ts';
import { readTurn } from '../../activities/process/turn-folder.ts';
import { turnRequest } from '../activities/agents/harness/replay.ts';
import { until, writeFiles } from '../support/scratch.ts';
import { API_KEY, openLab } from './support/lab.ts';
import { answer, goalMetAfter, usageLimit, writeFile } from './support/steps.ts';
import { takeTurn } from './support/turn.ts';

const goal = { asGoal: true, prompt: 'hello.txt greets the reader' };

test("a Codex goal takes its sandbox from the role's args", async () => {
  const lab = await openLab();
  lab.model.script = goalMetAfter(writeFile('hello.txt', 'hello\n'), answer('Tried.'));

  expect(await takeTurn(lab, 'codex', { ...goal, args: ['-s', 'read-only'] })).toMatchObject({ kind: 'ok' });
  expect(existsSync(join(lab.repository, 'hello.txt'))).toBe(false);
});

describe.each(['claude', 'codex'])('%s', (cli) => {
  test('goes on by itself past an answer, until the goal is met', async () => {
    const lab = await openLab();
    lab.model.script = goalMetAfter(answer('Not yet.'), writeFile('hello.txt', 'hello\n'), answer('Greeted.'));

    const outcome = await takeTurn(lab, `${cli}:high`, goal);

    const { requests } = lab.model;
    expect(outcome).toMatchObject({ kind: 'ok', text: 'Greeted.', outputTokens: 20 * requests.length });
    expect(readFileSync(join(lab.repository, 'hello.txt'), 'utf8')).toBe('hello\n');
    expect(JSON.stringify(requests[0].body)).toContain(goal.prompt);
    expect(requests[0].effort).toBe('high');
  });

  test('takes a task that is too long for a goal from a file', async () => {
    const lab = await openLab();
    const prompt = `${'Be thorough. '.repeat(1000)}The end.`;
    lab.model.script = goalMetAfter(answer('Done.'));

    expect(await takeTurn(lab, cli, { asGoal: true, prompt })).toMatchObject({ kind: 'ok', text: 'Done.' });
    const [, file] = /task in (\S+goal\.md)/.exec(JSON.stringify(lab.model.requests[0].body));
    expect(readFileSync(file, 'utf8')).toBe(prompt);
  });

  test('hits a limit on the way, and is resumed', async () => {
    const lab = await openLab();
    const resetsAt = Math.floor(Date.now() / 1000) * 1000 + 3_600_000;
    lab.model.script = () => usageLimit(resetsAt);
    const limited = await takeTurn(lab, cli, goal);
    lab.model.script = goalMetAfter(answer('Done.'));

    const resumed = await takeTurn(lab, cli, { ...goal, resume: { session: limited.session, outputTokens: null } });

    expect(limited).toMatchObject({ kind: 'limit', resetsAt });
    expect(resumed).toMatchObject({ kind: 'ok', text: 'Done.', session: limited.session });
  });
});

test("a Codex goal paid for by a key leaves the user's login as it was", async () => {
  const lab = await openLab({ logins: ['subscription', 'key'] });
  const login = () => readFileSync(join(lab.home, '.codex/auth.json'), 'utf8');
  const before = login();
  lab.model.script = goalMetAfter(answer('Done.'));

  expect((await takeTurn(lab, 'codex', { ...goal, billing: 'api' })).kind).toBe('ok');
  expect(lab.model.requests[0].credential).toBe(API_KEY);
  expect(login()).toBe(before);
});

test('a goal that Claude Code refuses is an error', async () => {
  const lab = await openLab();
  writeFiles(lab.home, { '.claude/settings.json': '{ "disableAllHooks": true }' });

  expect(await takeTurn(lab, 'claude', goal)).toMatchObject({ kind: 'error', detail: expect.stringMatching(/hooks/) });
});

test("Codex's goal driver, which is run from its own source, survives being bundled into the supervisor", async () => {
  const lab = await openLab();
  const folder = join(lab.root, 'turn');
  const request = turnRequest(parseAgent('codex'), goal);
  const limits = { timeoutMs: 50_000, idleTimeoutMs: null, keepBackground: false };
  lab.model.script = goalMetAfter(answer('Not yet.'), answer('Done.'));

  await startTurn(folder, { request, cwd: lab.repository, env: lab.env, ...limits });

  expect((await until(() => readTurn(folder).result)).outcome).toMatchObject({
    kind: 'ok',
    text: 'Done.',
    requests: 3,
  });
});
