import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../core/errors.ts';
import { FILES } from './folder.ts';

/** The end of what the turn has printed, both streams in the order they arrived. It is raw: not yet `printable`. */
export function outputTail(folder: string, maxChars: number): string {
  // Three bytes a UTF-16 unit at most, and room for a character that the read cuts in two.
  const bytes = maxChars * 3 + 4;
  const newer = readEnd(join(folder, FILES.output), bytes);
  const older = readEnd(join(folder, FILES.olderOutput), bytes - newer.length);
  const text = Buffer.concat([older, newer]).toString('utf8');
  return text.slice(Math.max(0, text.length - maxChars)).replace(/^[\udc00-\udfff]/, '');
}

function readEnd(file: string, bytes: number): Buffer {
  let fd: number;
  try {
    fd = openSync(file, 'r');
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return Buffer.alloc(0);
    throw error;
  }
  try {
    const { size } = fstatSync(fd);
    const end = Buffer.alloc(Math.min(size, bytes));
    return end.subarray(0, readSync(fd, end, 0, end.length, size - end.length));
  } finally {
    closeSync(fd);
  }
}
