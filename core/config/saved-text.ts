import { errorAt } from './problem.ts';

/** The text with LF line ends and no byte order mark. */
export function unixText(text: string): string {
  return text.replace(/^\ufeff+/, '').replace(/\r{1,2}\n|\r/g, '\n');
}

/** Both sides of an unfinished merge would otherwise be read as one file. */
export function refuseConflict(lines: { raw: string; number: number }[], file: string): void {
  const line = lines.find(({ raw }) => raw.startsWith('<<<<<<< '));
  if (line) throw errorAt(file, line.number, 'a merge conflict starts here. Keep one side and remove the markers.');
}
