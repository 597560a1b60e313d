/** An event that carries an image runs to a few megabytes. The rest of a longer line is dropped. */
const MAX_LINE = 16 * 2 ** 20;

export interface LineSplitter {
  push(text: string): void;
  /** Gives up a last line that has no newline. */
  flush(): void;
}

export function splitLines(onLine: (line: string) => void): LineSplitter {
  let line = '';
  const add = (text: string): void => {
    line += text.slice(0, MAX_LINE - line.length);
  };
  const emit = (): void => {
    const whole = line;
    line = '';
    onLine(whole);
  };
  return {
    push(text) {
      let start = 0;
      for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
        add(text.slice(start, end));
        emit();
        start = end + 1;
      }
      add(text.slice(start));
    },
    flush() {
      if (line) emit();
    },
  };
}
