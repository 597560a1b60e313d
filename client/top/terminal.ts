import { emitKeypressEvents, type Key } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';

export interface Keypress {
  /** Such as `return`, `escape` or `up`. */
  name: string;
  /** The character that it types, if any. */
  text: string;
  ctrl: boolean;
  pasted: boolean;
}

export interface Terminal {
  paint(frame: string): void;
  /** Forces a full repaint, after something else may have written to the screen. */
  invalidate(): void;
  /** Restores the terminal. */
  release(): void;
}

// The alternate screen, the cursor, wrapping at the margin, and marks around pasted text.
const ENTER = '\u001b[?1049h\u001b[?25l\u001b[?7l\u001b[?2004h';
const LEAVE = '\u001b[?2004l\u001b[?7h\u001b[?25h\u001b[?1049l';

/**
 * Takes over the screen and the keyboard. Frames are painted here because ink's own painter clears the user's
 * scrollback when a frame fills the screen, and paints nothing where `CI` is set.
 */
export function takeTerminal(onKey: (key: Keypress) => void, onResize: () => void): Terminal {
  const { stdin, stdout } = process;
  let painted: string[] = [];
  let pasted = false;
  const pressed = (text: string | undefined, { name = '', ctrl = false }: Key): void => {
    if (name === 'paste-start' || name === 'paste-end') pasted = name === 'paste-start';
    else onKey({ name, text: ctrl ? '' : (text ?? ''), ctrl, pasted });
  };
  const invalidate = (): void => {
    painted = [];
  };
  const resized = (): void => {
    invalidate();
    onResize();
  };
  const release = (): void => {
    process.off('exit', release);
    stdout.off('resize', resized).write(LEAVE);
    stdin.off('keypress', pressed).setRawMode(false).pause();
  };
  const paint = (frame: string): void => {
    const lines = (process.env.NO_COLOR ? stripVTControlCharacters(frame) : frame).split('\n');
    const changes = lines.map((line, row) => (line === painted[row] ? '' : `\u001b[${row + 1};1H\u001b[2K${line}`));
    painted = lines;
    stdout.write(changes.join(''));
  };

  emitKeypressEvents(stdin);
  stdin.setRawMode(true).on('keypress', pressed).resume();
  stdout.on('resize', resized).write(ENTER);
  process.on('exit', release);
  return { paint, invalidate, release };
}
