import { styleText } from 'node:util';
import { printable } from '../../core/text.ts';

type Style = Parameters<typeof styleText>[0];

/** Plain or styled text. Control characters are stripped, so agents' text cannot control the terminal. */
export type Span = string | { style: Style; text: string };

export function styled(style: Style, text: string): Span {
  return { style, text };
}

let prose: 'stdout' | 'stderr' = 'stdout';

export function say(...spans: Span[]): void {
  write(process[prose], spans);
}

/** From now on `say` writes to stderr, for a command that reports its progress and then prints JSON. */
export function reserveStdoutForJson(): void {
  prose = 'stderr';
}

/** Goes to stderr, so that `--json` output stays JSON alone. */
export function warn(text: string): void {
  write(process.stderr, [styled('yellow', 'note: '), text]);
}

export function complain(text: string): void {
  write(process.stderr, [styled('red', 'error: '), text]);
}

export function sayJson(value: unknown): void {
  // JSON.stringify leaves the C1 controls raw, and some terminals obey them.
  const json = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f]/g,
    (c) => `\\u00${c.charCodeAt(0).toString(16)}`,
  );
  process.stdout.write(`${json}\n`);
}

function write(stream: NodeJS.WriteStream, spans: Span[]): void {
  const colour = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const parts = spans.map((span) => {
    if (typeof span === 'string') return printable(span);
    return colour ? styleText(span.style, printable(span.text), { stream }) : printable(span.text);
  });
  stream.write(`${parts.join('')}\n`);
}
