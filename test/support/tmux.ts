import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { has } from './programs.ts';
import { scratchFolder } from './scratch.ts';

export const NO_TMUX = !has('tmux');

/** A shell in a real 80x24 terminal, on a tmux server of its own that ends with the test. */
export function openTerminal(cwd, variables = {}) {
  const socket = join(scratchFolder(), 's');
  const { TMUX: _, ...env } = { ...process.env, PS1: 'ready> ', ENV: '', ...variables };
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-S', socket, '-f', '/dev/null', ...args], { env, encoding: 'utf8' });
  tmux('new-session', '-d', '-x', '80', '-y', '24', '-c', cwd, 'sh', '-i', ';', 'set', 'status', 'off');
  onTestFinished(() => void tmux('kill-server'));
  const screen = (...flags) => tmux('capture-pane', '-p', ...flags).replace(/\n$/, '');
  const resize = (columns, rows) => tmux('resize-window', '-x', String(columns), '-y', String(rows));
  resize(80, 24);
  return {
    screen,
    resize,
    type: (text) => tmux('send-keys', '-l', text),
    press: (...keys) => tmux('send-keys', ...keys),
    /** One of tmux's formats, such as `#{alternate_on}`. */
    ask: (format) => tmux('display', '-p', format).trim(),
    /** Waits until the screen matches, and gives it. */
    shows: (pattern) =>
      vi.waitFor(
        () => {
          const shown = screen();
          expect(shown).toMatch(pattern);
          return shown;
        },
        { timeout: 60_000, interval: 50 },
      ),
  };
}
