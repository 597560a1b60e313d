import { describe, expect, test } from 'vitest';
import { CLIS, openLab } from './support/lab.ts';
import { answer, callTool, inOrder, shell } from './support/steps.ts';
import { takeTurn } from './support/turn.ts';

describe.each(CLIS)('%s', (cli) => {
  test("counts only a resumed turn's own tokens, requests and cost", async () => {
    const lab = await openLab();
    lab.model.script = inOrder(answer('First.', { tokens: 3000 }), answer('Second.', { tokens: 7 }));

    const first = await takeTurn(lab, cli);
    const resume = { session: first.session, outputTokens: first.sessionOutputTokens };
    const second = await takeTurn(lab, cli, { resume });

    expect(first).toMatchObject({ kind: 'ok', outputTokens: 3000, requests: 1 });
    expect(second).toMatchObject({ text: 'Second.', session: first.session, outputTokens: 7, requests: 1 });
    expect(JSON.stringify(lab.model.requests[1].body)).toContain('First.');
    if (cli === 'codex') expect(second.costUsd).toBeNull();
    else expect(second.costUsd).toSatisfy((cost) => cost > 0 && cost < first.costUsd / 10);
  });

  test('says that a session is gone', async () => {
    const resume = { session: '11111111-2222-4333-8444-555555555555', outputTokens: 5 };

    const outcome = await takeTurn(await openLab(), cli, { resume });

    expect(outcome).toMatchObject({ kind: 'error', cause: 'session', session: null });
  });

  test('reports the usage windows', async () => {
    const lab = await openLab();
    const resetsAt = Math.floor(Date.now() / 1000) * 1000 + 3_600_000;
    lab.model.script = () => answer('Done.', { usage: { fiveHour: 0.5, weekly: 0.25, resetsAt } });

    expect((await takeTurn(lab, cli)).usage).toEqual([
      { window: '5h', minutes: 300, fraction: 0.5, resetsAt },
      { window: 'weekly', minutes: 10_080, fraction: 0.25, resetsAt: resetsAt + 86_400_000 },
    ]);
  });

  test('reports what it had spent when it is killed in a tool', async () => {
    const lab = await openLab();
    lab.model.script = inOrder(answer('', { shell: 'true', tokens: 30 }), shell('sleep 60', { tokens: 12 }));
    const endWhen = ({ toolRunning, tools, outputTokens }) =>
      toolRunning && tools.at(-1).includes('sleep 60') && outputTokens === 42;

    const outcome = await takeTurn(lab, cli, { endWhen });

    expect(outcome).toMatchObject({ kind: 'error', outputTokens: 42, requests: 2, session: expect.any(String) });
  });
});

test("Claude Code's subagents count", async () => {
  const lab = await openLab();
  lab.model.script = inOrder(
    callTool('Agent', { description: 'Look', prompt: 'Look around.', subagent_type: 'general-purpose' }),
    answer('Nothing here.', { tokens: 500 }),
    answer('Done.'),
  );

  expect(await takeTurn(lab, 'claude')).toMatchObject({ kind: 'ok', text: 'Done.', outputTokens: 540, requests: 3 });
});

test("Codex's subagents count", async () => {
  const lab = await openLab();
  const inTeam = { namespace: 'collaboration' };
  const parent = inOrder(
    callTool(
      'spawn_agent',
      { task_name: 'look', message: 'Look around.', model: 'gpt-6-luna', fork_turns: 'none' },
      inTeam,
    ),
    callTool('wait_agent', {}, inTeam),
    answer('Done.'),
  );
  lab.model.script = ({ model }) => (model === 'gpt-6-luna' ? answer('Nothing here.', { tokens: 500 }) : parent());

  expect(await takeTurn(lab, 'codex')).toMatchObject({ kind: 'ok', text: 'Done.', outputTokens: 560, requests: 4 });
});
