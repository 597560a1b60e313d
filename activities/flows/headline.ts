import { oneLine } from '../../core/text.ts';

const FRONT_MATTER = /^---\n\w+:.*?\n---\n/s;

/** The first line of some Markdown that has words in it, without its marker, and the text after that line. */
export function headline(text: string): { line: string; rest: string } {
  const lines = text.replace(FRONT_MATTER, '').split('\n');
  const first = lines.findIndex((line) => /[\p{L}\p{N}]/u.test(line));
  const line = (lines[first] ?? '').replace(/^\s*(#+|[-*]( \[.\])?)\s/, '');
  const rest = lines.slice(first + 1).join('\n');
  return { line: oneLine(line, 200), rest: rest.trim() };
}
