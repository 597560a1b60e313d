import { execa } from 'execa';
import { expect, test } from 'vitest';
import { commandLine } from '../../../core/shell.ts';
import { CLI } from '../../support/host.ts';
import { NO_TMUX, openTerminal } from '../../support/tmux.ts';
import { blockOn, HOSTILE, madeUpRun } from '../../support/watching.ts';

const TOP = `${commandLine(process.execPath, CLI, 'top')}; echo "exit $?"\r`;

test.skipIf(NO_TMUX)('top fits 80x24, follows the run and a resize, and gives the terminal back', async () => {
  const { launch, append, callTools } = madeUpRun({ iterations: 300, ending: 'acting' });
  const terminal = openTerminal(launch.dir, { CI: 'true', DEV: 'true' });
  await terminal.shows(/^ready>/);
  terminal.type(`echo before; ${TOP}`);
  const rows = (await terminal.shows(/q quit/)).split('\n');
  expect(rows).toHaveLength(24);
  expect(rows[0]).toMatch(/^night ● running .* 4.03M output tokens$/);
  expect(rows[3]).toMatch(/^#301 actor running \(claude\/opus:high\) for /);
  expect(rows.join('\n')).toMatch(
    /Done +█+░+ 3 of 4 criteria met\n.*claude weekly +█+░+ 51%.*\n#300 +reverted +reject/s,
  );
  expect(rows[23]).toMatch(/^q quit +p pause +s steer +x stop/);

  await callTools([HOSTILE, `Bash ${'長い'.repeat(60)}`]);
  append(blockOn('auth'));
  await terminal.shows(
    /^night.*\nNeeds you: claude is not logged in[^\n]*\n +ouroboros refresh night\n.*next try .* \(in \d+m.*› safe31mwords\n +› Bash (長い)+長?…?\n\n.*\nq quit[^\n]*$/s,
  );
  expect(terminal.ask('#{pane_title}')).not.toBe('title');

  terminal.resize(130, 45);
  await terminal.shows(/^(.*\n){44}q quit.*$/);
  await terminal.shows(/○ Every error names/);
  terminal.press('NPage');
  await terminal.shows(/─\n#290 /);
  terminal.resize(40, 10);
  await terminal.shows(/^night ● running.*\n(.*\n){8}q quit.*$/);
  terminal.resize(80, 24);

  terminal.type('q');
  await terminal.shows(/exit 0\nready>/);
  expect(terminal.screen('-S', '-')).toMatch(/^before$/m);
  expect(terminal.ask('#{alternate_on} #{cursor_flag} #{wrap_flag}')).toBe('0 1 1');
  terminal.type('stty -a | grep -o ".icanon"\r');
  await terminal.shows(/^ icanon$/m);
});

test.skipIf(NO_TMUX)("an agent's top refuses the keys that steer, heeds NO_COLOR, and leaves on Ctrl-C", async () => {
  const { launch } = madeUpRun({ flow: 'ralph_loop', ending: 'acting' });
  const terminal = openTerminal(launch.dir, { OUROBOROS_ROLE: 'actor', NO_COLOR: '1' });
  terminal.type(TOP);
  expect(await terminal.shows(/5 rounds: 5 kept.*q quit/s)).not.toContain('x stop');
  terminal.type('x');
  await terminal.shows(/An agent may not pause, steer or stop/);
  expect(terminal.screen('-e')).not.toContain('\u001b');
  terminal.press('C-c');
  await terminal.shows(/exit 0/);
  expect(terminal.ask('#{alternate_on}')).toBe('0');
});

test('piped, top prints the plain status and ends', async () => {
  const { launch } = madeUpRun();
  const { stdout } = await execa(process.execPath, [CLI, 'top'], { cwd: launch.dir });
  expect(stdout).toMatch(/^Run +night is stopped\n/);
  expect(stdout).not.toContain('\u001b');
});
