import { fenced, fenceFor } from '../fence.ts';
import { oneLine, printable } from '../text.ts';

/** Blocks of Markdown. What is absent is left out. */
export type Blocks = (string | false | null | undefined)[];

// GitHub and the like link mentions, issue numbers and URLs after parsing Markdown, so only code spans stop that.
const CODE_SPAN = /(?<!`)`[^`]+`(?!`)/.source;
const LINKABLE = /(?:[\w.+/-]*(?:@|#(?=\d)|:\/\/|www\.|GH-(?=\d))(?:[^\s`]*[^\s`.,;:!?)])?)/.source;
const AS_CODE = new RegExp(`((?:${CODE_SPAN}|${LINKABLE})+)`, 'i');
const MARKUP = /[\\`*[\]<>|~$]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;

/** Untrusted text on one line, rendered literally: no HTML, link, image, table or mention. */
export function text(words: string, max = 300): string {
  return oneLine(words, max)
    .split(AS_CODE)
    .map((part, at) => (at % 2 === 1 ? code(part.replaceAll('`', '')) : part.replace(MARKUP, '\\$&')))
    .join('')
    .replace(/^[#+=-]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

export function code(words: string): string {
  const inner = printable(words).replaceAll('\n', ' ');
  const fence = fenceFor(inner, 1);
  return inner.includes('`') ? `${fence} ${inner} ${fence}` : `${fence}${inner}${fence}`;
}

export function commands(lines: string[]): string {
  return fenced(printable(lines.join('\n')), 'sh');
}

/** An empty section is left out. */
export function section(heading: string, blocks: Blocks): Blocks {
  return blocks.some(Boolean) ? [`## ${heading}`, ...blocks] : [];
}

/** A list item, with items of its own under it. */
export function item(line: string, ...under: Blocks): string {
  return [`- ${line}`, ...under.filter(Boolean).map((inner) => `  - ${inner}`)].join('\n');
}

/** The last `max` items, and how to see the others. */
export function latest(items: string[], max: number): Blocks {
  const shown = items.slice(Math.max(0, items.length - max));
  return [shown.join('\n'), leftOut(items.length - shown.length, 'earlier')];
}

export function leftOut(count: number, kind: string): string | false {
  return count > 0 && `And ${count} ${kind}, which \`ouroboros report --all\` lists.`;
}

/** The first `textColumns` align left, the others right. Padded, to be readable in a terminal. */
export function table(headings: string[], rows: string[][], textColumns: number): string | false {
  const widths = headings.map((heading, at) => Math.max(3, heading.length, ...rows.map((row) => row[at]?.length ?? 0)));
  const line = (cells: string[]): string => {
    const padded = widths.map((width, at) => (cells[at] ?? '')[at < textColumns ? 'padEnd' : 'padStart'](width));
    return `| ${padded.join(' | ')} |`;
  };
  const rule = widths.map((width, at) => '-'.repeat(width - 1) + (at < textColumns ? '-' : ':'));
  return rows.length > 0 && [headings, rule, ...rows].map(line).join('\n');
}

/** Untrusted text in a table, where `|` ends the cell even inside code. */
export function cell(words: string): string {
  return text(words.replaceAll('|', '¦'), 80);
}
