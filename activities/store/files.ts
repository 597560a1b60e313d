import { randomBytes } from 'node:crypto';
import {
  closeSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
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
  withDraft(file, content, options, (draft) => renameSync(draft, file));
}

/** Creates the file, whole, unless it exists. Of several processes that try at once, one gets `true`. */
export function writeOnce(file: string, content: string, options: WriteOptions = {}): boolean {
  try {
    withDraft(file, content, options, (draft) => linkSync(draft, file));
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
export function readJson<T>(file: string): T | null {
  const text = readText(file);
  return text ? (JSON.parse(text) as T) : null;
}

export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

function withDraft(
  file: string,
  content: string | Uint8Array,
  options: WriteOptions,
  publish: (draft: string) => void,
): void {
  mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    const fd = openSync(draft, 'wx', options.mode);
    try {
      writeFileSync(fd, content);
      if (options.durable) fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    publish(draft);
  } finally {
    rmSync(draft, { force: true });
  }
}
