import { printable } from '../text.ts';
import { errorAt } from './problem.ts';

/** The text with LF line ends and no byte order mark. */
export function unixText(text: string): string {
  return text.replace(/^\ufeff+/, '').replace(/\r{1,2}\n|\r/g, '\n');
}

/** Removes invisible characters left by pasting: a no-break space would make a command fail. */
export function visibleText(text: string): string {
  return printable(text)
    .replace(/[\u00a0\u2007\u202f]/g, ' ')
    .replace(/[\u200b\u2060\ufeff]/g, '');
}

/** The visible text, line for line, without a code fence around the whole file. */
export function stripPasteArtifacts(text: string): string {
  const lines = visibleText(text).split('\n');
  const first = lines.findIndex((line) => line.trim() !== '');
  const last = lines.findLastIndex((line) => line.trim() !== '');
  const fence = /^(`{3,})(?:ya?ml|markdown|md|json)?\s*$/.exec(lines[first] ?? '')?.[1];
  const wrapped = fence !== undefined && lines[last]?.trim() === fence;
  return lines.map((line, index) => (wrapped && (index === first || index === last) ? '' : line)).join('\n');
}

/** Both sides of an unfinished merge would otherwise be read as one file. */
export function refuseConflict(lines: { raw: string; number: number }[], file: string): void {
  const line = lines.find(({ raw }) => raw.startsWith('<<<<<<< '));
  if (line) throw errorAt(file, line.number, 'a merge conflict starts here. Keep one side and remove the markers.');
}
