import { appendFileSync, copyFileSync, rmSync, statSync } from 'node:fs';
import { readText, writeWhole } from './files.ts';
import { copyOf, ifWritable, RESTORED, setAside } from './repair.ts';

/** Keeps a journal's copy level with it, after `text` was appended to the journal. The copy is not flushed. */
export function appendToCopy(journal: string, text: string): void {
  const copy = copyOf(journal);
  try {
    const size = sizeOf(copy);
    if (size > 0 && size + Buffer.byteLength(text) === sizeOf(journal)) appendFileSync(copy, text);
    else copyFileSync(journal, copy);
  } catch {
    // On a nearly full disk, the room goes to the journal itself.
    rmSync(copy, { force: true });
  }
}

/** Whether the journal may have been cut short. The copy is measured first, since it is written second. */
export function isShorterThanCopy(journal: string): boolean {
  return sizeOf(copyOf(journal)) > sizeOf(journal);
}

/** Sets the journal aside and puts its copy in its place, if the copy has more whole lines. Says whether it did. */
export function restoreFromCopy(journal: string): boolean {
  const copy = readText(copyOf(journal)) ?? '';
  const text = readText(journal);
  if (text === null || countWholeLines(copy) <= countWholeLines(text)) return false;
  ifWritable(() => {
    if (setAside(journal, RESTORED, text)) writeWhole(journal, copy, { mode: 0o600, durable: true });
  });
  return readText(journal) !== text;
}

/** Two writers at once can put a line in the copy twice. */
function countWholeLines(text: string): number {
  return new Set(text.match(/^\{"v":[^\0\n]*\}\n/gm)).size;
}

function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}
