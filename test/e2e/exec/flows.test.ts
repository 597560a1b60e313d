import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { endpoint } from '../../support/endpoint.ts';
import { fakeClaude } from '../../support/fake-claude/install.ts';
import { night } from '../../support/night.ts';
import { TASK, workspace } from './workspace.ts';

test('ralph_loop gives the bare task to a new session each round, needs no git, and shows like any run', async () => {
  const loop = workspace(({ n, fs }) => fs.appendFileSync('notes.txt', `${n}\n`));
  const task = '---\nowner: me\n---\n- [ ] Make it faster\n\nMeasure first.';
  const phone = await endpoint();
  loop.write('.env', `NTFY_URL=${phone.url}/topic\n`);

  const args = ['exec', '-f', 'official/ralph_loop', '-a', 'claude/team/opus:5:high', '--max-iterations', '2', task];
  const printed = await loop.ouroboros(...args);

  const each = { role: 'actor', prompt: task, model: 'team/opus:5', effort: 'high', resumed: false };
  expect(loop.claude.calls()).toMatchObject([each, each]);
  expect(loop.read('notes.txt')).toBe('1\n2\n');
  expect(readdirSync(loop.root).sort()).toEqual(['.env', 'README.md', 'notes.txt']);
  expect(printed).toContain('after 2 rounds, or at 10M output tokens');
  expect(printed).toMatch(/#2 +kept +Did round 2\./);
  expect(printed).toContain('The same command goes on from round 3.');
  expect(await loop.report()).toMatchObject({
    ...{ run: 'ralph_loop', flow: 'ralph_loop', branch: null, stopReason: 'max_iterations' },
    ...{ outputTokens: 200, budget: 10_000_000, goal: { title: 'Make it faster', mission: 'Measure first.' } },
    iterations: [1, 2].map((n) => ({ n, outcome: 'kept', harness: 'claude', did: `Did round ${n}.`, verdict: null })),
  });
  expect(await loop.ouroboros('status')).toMatch(/Progress +2 rounds: 2 kept/);
  expect(await loop.ouroboros('report')).toContain('Did round 2.');
  await loop.when(() => phone.requests.length > 0);
  expect(phone.titles()).toEqual(['project/ralph_loop: stopped at its iteration limit']);
  expect(phone.requests[0].body).toContain('Make it faster\n2 rounds: 2 kept\n');

  const workflow = (await loop.home.client()).workflow.getHandle(loop.launch().workflowId);
  expect(await workflow.result()).toBe('max_iterations');
  expect((await workflow.describe()).type).toBe('ralph_loop');
  const { events } = await workflow.fetchHistory();
  const steps = events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? []);
  expect(steps.filter((name) => name !== 'publish')).toEqual([
    'openLaunch',
    'openLoop',
    'round',
    'round',
    'closeLaunch',
  ]);
});

test('stateful_ralph keeps one session across restarts, replaces one that is lost or full, and counts each token once', async () => {
  const loop = workspace(({ n, resumed, request, runOutOfContext }) => {
    if (n === 4 && resumed) runOutOfContext();
    request(100);
    request(10, { subagent: true });
  });

  await loop.exec('stateful_ralph', '--max-iterations', '1');
  await loop.exec('stateful_ralph', '--max-iterations', '1');
  loop.claude.loseSession(loop.claude.calls()[0].session);
  await loop.exec('stateful_ralph', '--max-iterations', '3');

  const calls = loop.claude.calls();
  const sessions = [...new Set(calls.map(({ session }) => session))];
  const story = calls.map(({ n, session }) => `${n}${'abc'[sessions.indexOf(session)]}`);
  expect(story).toEqual(['1a', '2a', '3a', '3b', '4b', '4c', '5c']);
  expect(calls.every(({ prompt }) => prompt === TASK)).toBe(true);
  expect(loop.view().outputTokens).toBe(550);
  expect(loop.view().iterations.map(({ outcome }) => outcome)).toEqual(Array(5).fill('kept'));
});

test('fixed_juice_ralph moves a rung a round, keeps it across a restart, and governs a fallback by itself', async () => {
  const loop = workspace(({ n, model, effort, request, hitLimit }) => {
    if (n === 5 && model === 'big') hitLimit();
    request({ low: 500, medium: 1050, high: 2000, xhigh: 4000, max: 8000 }[effort]);
  });
  const chain = ['-a', 'claude/big:max', '-a', 'command:low'];
  const program = JSON.stringify(loop.agent().command);
  const settings = `juice: 1000\nover: 1ms\ncommand: ${program}\n`;
  loop.write('juice.yml', settings);

  const first = await loop.start('fixed_juice_ralph', ...chain, '-c', 'juice.yml', '--max-iterations', '2');
  await loop.exec('fixed_juice_ralph', ...chain, '--max-iterations', '3');

  expect(loop.claude.calls().map(({ effort }) => effort)).toEqual(['max', 'xhigh', 'high', 'medium', 'medium']);
  expect(loop.calls()).toMatchObject([{ n: 5, effort: 'low', prompt: TASK }]);
  expect(first.stderr).toContain('The command harness reports no tokens, so the budget cannot stop it.');
});

test("goal runs the task as the agent's own goal each round, here taken from stdin", async () => {
  const loop = workspace();

  await loop.attempt(['exec', '-f', 'goal', '-a', 'claude', '--max-iterations', '2', '-'], { input: TASK });

  expect(loop.claude.calls()).toMatchObject(Array(2).fill({ prompt: `/goal ${TASK}`, resumed: false }));
});

test("rounds rest, and those that fail or say nothing climb the config's backoff", async () => {
  const loop = workspace(undefined, {
    config: { limits: { backoff: ['70ms', '90ms'] }, stop: { max_iterations: 1 } },
    script: { actor: ({ n, fail }) => (n === 1 ? fail('It broke.') : n === 2 ? '' : 'Fine.') },
  });
  loop.write('TASK.md', TASK);

  await loop.ouroboros(
    'exec',
    '-f',
    'ralph_loop',
    '-a',
    'command',
    '--rest',
    '0.05',
    '--max-iterations',
    '4',
    '@TASK.md',
  );

  const { iterations, waits } = loop.view();
  expect(iterations.map(({ outcome }) => outcome)).toEqual(['failed', 'unchanged', 'kept', 'kept']);
  expect(iterations[0].did).toContain('It broke.');
  expect(waits.map(({ reason }) => reason)).toEqual(['backoff', 'backoff', 'rest']);
  expect(loop.prompt('actor', 4)).toBe(TASK);
});

test('--commit puts each changed round on the run branch, also once a spent loop has begun again', async () => {
  const script = ({ n, fs }) => {
    if (n === 2) return 'Nothing to do.';
    fs.appendFileSync('notes.txt', 'more\n');
    return `Add note ${fs.statSync('notes.txt').size / 5}`;
  };
  const loop = workspace(script, { git: true });
  const main = loop.git('rev-parse', 'main');

  await loop.exec('ralph_loop', '--commit', '--budget', '0.0002');
  const outcomes = loop.view().iterations.map(({ outcome }) => outcome);
  await loop.exec('ralph_loop', '--commit', '--max-iterations', '1');

  expect(outcomes).toEqual(['kept', 'unchanged']);
  expect(loop.git('log', '--format=%s', 'main..ouroboros/ralph_loop')).toBe('Add note 2\nAdd note 1');
  expect(loop.view().iterations).toMatchObject([
    { n: 1, work: { insertions: 1, commit: loop.git('rev-parse', 'HEAD') } },
  ]);
  loop.git('config', 'user.name', 'Owner');
  loop.git('config', 'user.email', 'owner@example.com');
  await loop.ouroboros('land');
  expect(loop.git('log', '--format=%an: %s', 'main..ouroboros-land/ralph_loop')).toBe(
    'Owner: Add note 2\nOwner: Add note 1',
  );
  expect(loop.git('rev-parse', 'main')).toBe(main);
  expect(loop.git('status', '--porcelain')).toBe('');
});

test("in the three-role loop, resume_for keeps the actor's session for that many iterations", async () => {
  const claude = fakeClaude();
  const actor = { harness: 'claude', command: null, resume_for: 2 };
  const run = night({ env: claude.env, config: { critic: 'rules', scribe: 'rules', roles: { actor } } });

  const report = await run.run('--max-iterations', '3');

  const [first, second, third] = claude.calls();
  expect(second).toMatchObject({ session: first.session, resumed: true });
  expect(third.resumed).toBe(false);
  expect(report.outputTokens).toBe(300);
});
