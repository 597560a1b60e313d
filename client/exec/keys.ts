import { say } from '../terminal/output.ts';

const ESCAPE = '\u001b';
const CTRL_C = '\u0003';
const INTERRUPTED = 130;

export interface StopKeys {
  /** Resolves at the first Esc or Ctrl-C. */
  pressed: Promise<void>;
  /** The keys that work here, in words. */
  names: string;
  /** Restores the terminal. */
  release(): void;
}

/** Listens for Esc and Ctrl-C. A Ctrl-C after either ends this process at once. */
export function listenForStop(beforeLeaving: () => void): StopKeys {
  const { stdin, stdout } = process;
  // When output is piped, another program, such as a pager, may own the keyboard.
  const keyboard = stdin.isTTY && stdout.isTTY && stdin.readable;
  let asked = false;
  let resolve = (): void => {};
  const pressed = new Promise<void>((done) => {
    resolve = done;
  });

  function ask(): void {
    if (asked) return;
    asked = true;
    // The same Ctrl-C kills a `tee` that reads our output. The broken pipe must not abort the stop.
    stdout.removeAllListeners('error').on('error', () => {});
    say('Stopping. Press Ctrl-C again to exit without waiting.');
    resolve();
  }

  function interrupt(): void {
    if (asked) {
      release();
      beforeLeaving();
      process.exit(INTERRUPTED);
    }
    ask();
  }

  function onKeys(bytes: Buffer): void {
    const keys = [...bytes.toString('latin1')];
    // An arrow key begins with the same byte as Esc, and more follow it.
    if (keys.at(-1) === ESCAPE) ask();
    for (const key of keys) if (key === CTRL_C) interrupt();
  }

  function release(): void {
    process.off('SIGINT', interrupt);
    if (keyboard) stdin.off('data', onKeys).setRawMode(false).pause();
  }

  process.on('SIGINT', interrupt);
  if (keyboard) stdin.setRawMode(true).on('data', onKeys);
  return { pressed, names: keyboard ? 'Esc or Ctrl-C' : 'Ctrl-C', release };
}
