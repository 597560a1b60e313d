// Charters are parsed line by line, because CommonMark is too strict: it reads a check indented two spaces under "1. [
// ]" as a new list, and "-[ ]" or "##Mission" as prose.
import { errorAt } from '../config/problem.ts';

export interface Line {
  number: number;
  /** As written, without comments. */
  raw: string;
  /** `raw` without the space around it. */
  text: string;
  indent: number;
  /** A fence, or code between two: never a heading or a list item. */
  code: 'fence' | 'inside' | null;
}

const FENCE = /^(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})/;
const CODE_SPAN_OR_COMMENT = /(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|(?<!\\)<!--/g;

/** The charter's lines, without front matter and comments. */
export function readLines(text: string, file: string): Line[] {
  const source = text.split('\n');
  const lines: Line[] = [];
  for (let index = frontMatterLength(source); index < source.length; index++) {
    const first = source[index] ?? '';
    const fence = FENCE.exec(first.trim())?.[1];
    if (fence) {
      const end = findFrom(source, index + 1, (line) => line.trim().startsWith(fence) && /^(`+|~+)$/.test(line.trim()));
      if (end < 0) throw errorAt(file, index + 1, `this code fence is never closed. Close it with ${fence}.`);
      for (let at = index; at <= end; at++)
        lines.push(lineAt(at, source[at] ?? '', at === index || at === end ? 'fence' : 'inside'));
      index = end;
      continue;
    }
    const { rest, last } = withoutComments(source, index, file);
    if (rest === first || rest.trim() !== '') lines.push(lineAt(index, rest, null));
    index = last;
  }
  return lines;
}

/** The lines as one text. A section that is nothing but a fenced block is what the block holds. */
export function prose(lines: Line[]): string {
  const written = lines.filter((line) => line.text !== '');
  const fenced = written.every((line) => line.code) && written.filter((line) => line.code === 'fence').length === 2;
  return (fenced ? lines.filter((line) => line.code === 'inside') : lines)
    .map((line) => line.raw.trimEnd())
    .join('\n')
    .trim();
}

export function lineAt(index: number, raw: string, code: Line['code']): Line {
  const blanks = raw.slice(0, raw.length - raw.trimStart().length);
  const indent = blanks.replaceAll('\t', '    ').replaceAll('\u3000', '  ').length;
  return { number: index + 1, raw, text: raw.trim(), indent, code };
}

/** A leading horizontal rule is not front matter, so the first line inside must look like a setting. */
function frontMatterLength(source: string[]): number {
  const start = source.findIndex((line) => line.trim() !== '');
  const opener = source[start]?.trim();
  if ((opener !== '---' && opener !== '+++') || !/^["']?[\w -]+["']? ?[:=]/.test(source[start + 1] ?? '')) return 0;
  return findFrom(source, start + 1, (line) => line.trimEnd() === opener || line.trimEnd() === '...') + 1;
}

/** The line without comments, and the index of the line where the last comment ends. */
function withoutComments(source: string[], index: number, file: string): { rest: string; last: number } {
  let rest = '';
  let tail = source[index] ?? '';
  let last = index;
  for (let open = commentStart(tail); open >= 0; open = commentStart(tail)) {
    const ownLine = (rest + tail.slice(0, open)).trim() === '';
    let close = tail.indexOf('-->', open + 2);
    let closing = tail;
    if (close < 0) {
      // In the middle of a line, "<!--" is plain text unless it closes within its paragraph.
      const barrier = ownLine ? /^\s*<!--/ : /^\s*($|#|[-*+] |\d+[.)] )|<!--/;
      const end = findFrom(source, last + 1, (line) => barrier.test(line) || line.includes('-->'));
      closing = source[end] ?? '';
      if (end < 0 || barrier.test(closing)) {
        if (ownLine) throw errorAt(file, last + 1, 'this comment is never closed. Close it with -->.');
        break;
      }
      [close, last] = [closing.indexOf('-->'), end];
    }
    rest += tail.slice(0, open);
    tail = ownLine ? closing.slice(close + 3).trimStart() : closing.slice(close + 3);
  }
  return { rest: rest + tail, last };
}

function commentStart(text: string): number {
  if (!text.includes('<!--')) return -1;
  for (const match of text.matchAll(CODE_SPAN_OR_COMMENT)) if (!match[1]) return match.index;
  return -1;
}

function findFrom(source: string[], start: number, matches: (line: string) => boolean): number {
  for (let index = start; index < source.length; index++) if (matches(source[index] ?? '')) return index;
  return -1;
}
