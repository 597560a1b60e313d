import { randomBytes } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { hasCode } from '../../core/errors.ts';

interface WriteOptions {
  mode?: number;
  /** Flush before the rename, for a file that must be whole after a power cut. */
  durable?: boolean;
}

/** Writes by rename, so that a reader or a crash finds the old content or the new, never a part. */
export function writeWhole(file: string, content: string | Uint8Array, options: WriteOptions = {}): void {
  withTemporaryFile(file, content, options, (temporary) => renameSync(temporary, file));
}

/** Creates the file, whole, unless it exists. Of several processes that try at once, one gets `true`. */
export function writeOnce(file: string, content: string, options: WriteOptions = {}): boolean {
  try {
    withTemporaryFile(file, content, options, (temporary) => linkSync(temporary, file));
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}

export function writeJson(file: string, value: unknown, options: WriteOptions = {}): void {
  writeWhole(file, `${JSON.stringify(value)}\n`, { mode: 0o600, ...options });
}

export function readText(file: string): string | null {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  }
}

/** Reads a file that `writeJson` wrote. One that a power cut left empty counts as absent. */
export function readJson(file: string): unknown {
  const text = readText(file);
  return text ? JSON.parse(text) : null;
}

/** The bytes from `start` to the end of the file, or at most `length`. A negative start counts from the end. */
export function readRange(file: string, start: number, length = Infinity): Buffer {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const from = start < 0 ? Math.max(0, size + start) : start;
  const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - from)));
  if (bytes.length === 0) return bytes;
  const fd = openSync(file, 'r');
  try {
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, from));
  } finally {
    closeSync(fd);
  }
}

export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

function withTemporaryFile(
  file: string,
  content: string | Uint8Array,
  options: WriteOptions,
  putInPlace: (temporary: string) => void,
): void {
  mkdirSync(dirname(file), { recursive: true });
  const temporary = `${file}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    const fd = openSync(temporary, 'wx', options.mode);
    try {
      writeFileSync(fd, content);
      if (options.durable) fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    putInPlace(temporary);
  } finally {
    rmSync(temporary, { force: true });
  }
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
