/** Collects lines in bounded memory. */
export interface HeadAndTail {
  add(line: string): void;
  /** Everything, or the start and the end with a note of what is missing between. */
  text(): string;
}

/** Keeps up to `size` characters of each end of an output. */
export function keepHeadAndTail(size: number): HeadAndTail {
  let head = '';
  let tail = '';
  let dropped = 0;
  const trim = (): void => {
    dropped += Math.max(0, tail.length - size);
    tail = tail.slice(-size);
  };
  return {
    add(line) {
      const room = size - head.length;
      const text = `${line}\n`;
      head += text.slice(0, room);
      tail += text.slice(room);
      if (tail.length > 2 * size) trim();
    },
    text() {
      trim();
      return `${head}${dropped ? `\n[… ${dropped} characters left out …]\n` : ''}${tail}`.trimEnd();
    },
  };
}
