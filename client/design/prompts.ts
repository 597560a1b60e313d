import { createInterface } from 'node:readline';
import { say, styled } from '../terminal/output.ts';

/** Questions at a terminal or on a pipe. Once the input has ended, every answer is empty. */
export interface Prompts {
  line(question: string): Promise<string>;
  /** One item to a line, up to an empty one. */
  list(question: string): Promise<string[]>;
  hasEnded(): boolean;
  close(): void;
}

export function openPrompts(): Prompts {
  const { stdin: input, stdout: output } = process;
  const reader = createInterface({ input, output: input.isTTY ? output : undefined, prompt: '> ' });
  // Unlike `question`, the iterator keeps the lines that a pipe delivers before they are asked for.
  const lines = reader[Symbol.asyncIterator]();
  let isClosed = false;
  let hasEnded = false;
  reader.on('close', () => {
    isClosed = true;
  });
  // By default readline treats Ctrl-C as end of input, which would write the answers so far.
  reader.on('SIGINT', () => {
    reader.close();
    process.kill(process.pid, 'SIGINT');
  });

  async function next(): Promise<string> {
    if (!isClosed) reader.prompt();
    const { value, done } = await lines.next();
    hasEnded ||= Boolean(done);
    return done ? '' : value.trim();
  }

  function line(question: string): Promise<string> {
    if (!hasEnded) say(styled('bold', `\n${question}`));
    return next();
  }

  async function list(question: string): Promise<string[]> {
    const items: string[] = [];
    for (let item = await line(`${question} One to a line; an empty line ends.`); item; item = await next())
      items.push(item);
    return items;
  }

  return { line, list, hasEnded: () => hasEnded, close: () => reader.close() };
}
