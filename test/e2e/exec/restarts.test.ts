import { expect, test } from 'vitest';
import { commandLine } from '../../../core/shell.ts';
import { CLI, scratchHome } from '../../support/host.ts';
import { until } from '../../support/scratch.ts';
import { NO_TMUX, openTerminal } from '../../support/tmux.ts';
import { workspace } from './workspace.ts';

test('one budget is shared across restarts and remembered, and a spent loop starts again at round 1', async () => {
  const loop = workspace();

  await loop.exec('ralph_loop', '--budget', '0.00025', '--max-iterations', '2');
  const ending = await loop.exec('ralph_loop');
  const { stopped, outputTokens } = loop.view();
  await loop.exec('ralph_loop', '--budget', '0', '--for', '2s', '--rest', '1h');

  expect(ending).toContain('Continuing "ralph_loop" from round 3');
  expect(ending).toContain('at 250 output tokens (200 spent so far)');
  expect(ending).toContain('the next run starts at round 1');
  expect({ stopped, outputTokens }).toMatchObject({ stopped: { reason: 'budget' }, outputTokens: 300 });
  expect(loop.rounds().slice(0, 3)).toEqual([1, 2, 3]);
  expect(loop.view().stopped.reason).toBe('after');
  await loop.exec('ralph_loop', '--max-iterations', '1');
  const since = loop.rounds().slice(3);
  expect(since).toEqual(since.map((_, index) => index + 1));
  expect(await loop.status()).toMatchObject({ outputTokens: 100 * since.length, budget: null });
  expect(await loop.attempt(['run', '--run-name', 'ralph_loop'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('"ralph_loop" here is a one-agent loop'),
  });
});

test('tokens spent before a limit count, so a loop that is over its budget does not wait for the reset', async () => {
  const loop = workspace(({ request, hitLimit }) => hitLimit(request(300)));

  await loop.exec('ralph_loop', '--budget', '0.0003');

  expect(loop.view()).toMatchObject({ stopped: { reason: 'budget' }, outputTokens: 300, waits: [] });
});

test('the same command attaches to a detached loop, Ctrl-C ends its turn, and the session goes on', async () => {
  const loop = workspace(async ({ n, request, gate }) => {
    request(100);
    if (n > 1) await gate(n);
  });
  await loop.exec('stateful_ralph', '--detach');
  await loop.claude.reached(2);

  const attached = loop.start('stateful_ralph', '-a', 'claude/other');
  const printed = await printing(attached, 'continues its session');
  // As under `| tee`, which the same Ctrl-C ends.
  attached.stdout.destroy();
  attached.kill('SIGINT');
  const { exitCode, stderr } = await attached;

  expect(exitCode).toBe(0);
  expect(printed).toContain('Attached to "stateful_ralph"');
  expect(stderr).toContain('differs from this command in its agents,');
  expect(loop.view()).toMatchObject({ stopped: { reason: 'user' }, outputTokens: 200 });
  expect(() => process.kill(loop.claude.calls()[1].pid, 0)).toThrow('ESRCH');

  const again = loop.start('stateful_ralph');
  await loop.claude.reached(3);
  await loop.ouroboros('stop');
  loop.claude.open(3);

  expect((await again).stdout).toContain('The same command goes on from round 4.');
  expect(new Set(loop.claude.calls().map(({ session }) => session)).size).toBe(1);
  expect(loop.view().outputTokens).toBe(300);
});

test.skipIf(NO_TMUX)('Esc stops the loop where an arrow key does not, and the terminal is left as it was', async () => {
  const loop = workspace(({ n, gate }) => gate(n));
  const exec = commandLine(process.execPath, CLI, 'exec', '-f', 'ralph_loop', '-a', 'claude', 'Go on.');
  const terminal = openTerminal(loop.root, { ...loop.home.env, ...loop.claude.env });
  terminal.type(`modes=$(stty -g); ${exec}; echo "exit $?"; [ "$modes" = "$(stty -g)" ] && echo as "it was"\n`);
  await Promise.all([terminal.shows(/Esc or Ctrl-C stops/), loop.claude.reached(1)]);

  terminal.press('Up');
  loop.claude.open(1);
  await loop.claude.reached(2);
  // Sent together, they are read together.
  terminal.press('Up', 'Escape');

  await terminal.shows(/goes on from round\s+3\.\nexit 0\nas it was/);
  expect(loop.view().iterations.map(({ did }) => did)).toEqual(['Did round 1.', 'Cut short by a stop.']);
  terminal.type(`clear; ${commandLine(process.execPath, CLI, 'top')}\n`);
  expect(await terminal.shows(/2 rounds/)).toContain('Did round 1.');
});

test('after a dead machine the same command goes on and another replaces it, and a second Ctrl-C waits for nothing', async () => {
  const script = async ({ n, resumed, request, gate }) => {
    request(100);
    if (n === 2 && !resumed) await gate('dead');
    if (n === 3) await gate('alive');
  };
  const loop = workspace(script, { home: scratchHome() });
  await loop.exec('ralph_loop', '--detach');
  await loop.claude.reached('dead');
  const { pid, supervisor } = loop.claude.calls()[1];
  await loop.home.end();
  for (const each of [supervisor, pid]) process.kill(each, 'SIGKILL');

  const again = loop.start('ralph_loop');
  const said = ['was interrupted, and goes on', 'stops the loop.'].map((text) => printing(again, text));
  await Promise.all([...said, loop.claude.reached('alive')]);
  expect(loop.rounds()).toEqual([1, 2, 2, 3]);

  loop.home.kill(['host', 'worker'], 'SIGSTOP');
  const stopping = printing(again, 'Press Ctrl-C again');
  again.kill('SIGINT');
  await stopping;
  again.kill('SIGINT');
  expect((await again).exitCode).toBe(130);
  loop.home.kill(['host', 'worker'], 'SIGCONT');
  expect((await loop.when((view) => view.stopped)).reason).toBe('user');

  loop.claude.play(({ model, gate }) => (model ? 'Done.' : gate('dead again')));
  await loop.exec('ralph_loop', '--detach');
  await loop.claude.reached('dead again');
  await loop.home.end();
  await loop.exec('ralph_loop', '-a', 'claude/other', '--max-iterations', '1');
  expect(loop.claude.calls().slice(-2)).toMatchObject([
    { n: 4, model: null },
    { n: 5, model: 'other' },
  ]);
});

function printing(child, text) {
  let printed = '';
  child.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  return until(() => printed.includes(text) && printed);
}
