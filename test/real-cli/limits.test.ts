import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLIS, openLab } from './support/lab.ts';
import { answer, httpError, inOrder, shell, usageLimit, writeFile } from './support/steps.ts';
import { takeTurn } from './support/turn.ts';

const resetsAt = Math.floor(Date.now() / 1000) * 1000 + 3 * 3_600_000;
const overage = { usage: { fiveHour: 1, weekly: 0.4, resetsAt, overage: true } };
const fullWindow = { window: '5h', minutes: 300, fraction: 1, resetsAt };

describe.each(CLIS)('%s', (cli) => {
  test('hits a limit in mid-turn, with its reset to the second and its work kept', async () => {
    const lab = await openLab();
    lab.model.script = inOrder(writeFile('half.txt', 'half\n'), usageLimit(resetsAt));

    const outcome = await takeTurn(lab, cli);

    expect(outcome).toMatchObject({ kind: 'limit', resetsAt, scope: 'account', outputTokens: 20, requests: 1 });
    expect(outcome.usage).toContainEqual(fullWindow);
    expect(existsSync(join(lab.repository, 'half.txt'))).toBe(true);
  });

  test('is stopped as a limit when it begins to spend paid overage', async () => {
    const lab = await openLab();
    lab.model.script = () => shell('sleep 1', overage);

    expect(await takeTurn(lab, cli)).toMatchObject({ kind: 'limit', resetsAt, scope: 'account' });
  });

  test('goes on into overage that is allowed', async () => {
    const lab = await openLab();
    lab.model.script = inOrder(shell('sleep 0.3', overage), answer('Done.', overage));

    expect(await takeTurn(lab, cli, { allowOverage: true })).toMatchObject({ kind: 'ok', text: 'Done.' });
  });

  test('does not sit out a long throttle', async () => {
    const lab = await openLab({ logins: ['key'] });
    lab.model.script = () => httpError(429, 'rate_limit_error', 'Slow down.', { 'retry-after': '600' });

    // Only Pi passes on how long the wait is.
    expect((await takeTurn(lab, cli)).kind).toBe(cli === 'pi' ? 'limit' : 'transient');
    expect(lab.model.requests).toHaveLength(1);
  });
});

test("Pi does not retry Anthropic's limit, and finds its reset in the headers", async () => {
  const lab = await openLab({ logins: ['key'] });
  lab.model.script = () => usageLimit(resetsAt);

  expect(await takeTurn(lab, 'pi')).toMatchObject({ kind: 'limit', resetsAt });
  expect(lab.model.requests).toHaveLength(1);
});

test('Claude Code gives up on an overloaded server after three retries', async () => {
  const lab = await openLab();
  lab.model.script = () => httpError(529, 'overloaded_error', 'Overloaded');

  expect((await takeTurn(lab, 'claude/sonnet')).kind).toBe('transient');
  expect(lab.model.requests).toHaveLength(4);
});

test('Claude Code is stopped on a seat that is billed although no window is full', async () => {
  const lab = await openLab();
  lab.model.script = () => shell('sleep 1', { usage: { ...overage.usage, fiveHour: 0.1 } });

  expect(await takeTurn(lab, 'claude')).toMatchObject({ kind: 'credits', overage: true });
});
