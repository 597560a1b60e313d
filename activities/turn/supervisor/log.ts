import { closeSync, openSync, renameSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { FILES } from '../folder.ts';

/** The log is two files of about this size at most: the end of the output says the most. */
const PART_BYTES = 8 * 2 ** 20;

/** Gives the function that appends to the turn's log. */
export function openLog(folder: string): (text: string) => void {
  const file = join(folder, FILES.output);
  let fd: number | null = null;
  let size = 0;
  return (text) => {
    try {
      if (fd !== null && size >= PART_BYTES) {
        renameSync(file, join(folder, FILES.olderOutput));
        closeSync(fd);
        fd = null;
        size = 0;
      }
      fd ??= openSync(file, 'a', 0o600);
      size += writeSync(fd, text);
    } catch {
      // A full disk costs a piece of the log, not the turn: the reducer reads the stream itself.
    }
  };
}
