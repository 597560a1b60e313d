import { existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { noteSetAside } from './damage-log.ts';
import { digest } from './digest.ts';
import { listFolder, readText, writeOnce, writeWhole } from './files.ts';

/** A stored file that is not of its format. */
export class DamagedFileError extends Error {}

/** What to do about a damaged file that has no good copy. */
export interface Fallback {
  /** The text to put in its place. With `null`, the file is removed. */
  text: string | null;
  /** What that means for the user, as a sentence. */
  effect: string;
}

export const RESTORED = 'It was restored from its copy.';

const PRIVATE = { mode: 0o600 };
const REMOVE: Fallback = { text: null, effect: 'Ouroboros goes on without it.' };

/** Writes a file, and the copy from which `readRepairing` restores it. The copy is first, so it is never the older. */
export function writeWithCopy(file: string, text: string, { durable = true } = {}): void {
  // ext4 flushes a file that is renamed over another, which a copy is not worth.
  rmSync(copyOf(file), { force: true });
  // On a nearly full disk, the room goes to the file itself.
  ifWritable(() => writeWhole(copyOf(file), text, PRIVATE));
  writeWhole(file, text, { ...PRIVATE, durable });
}

/** Also removes what was set aside of the file, which may hold the same secrets. */
export function removeWithCopies(file: string): void {
  const name = basename(file);
  const copies = listFolder(dirname(file)).filter((each) => each.startsWith(`${name}.damaged-`));
  for (const each of [...copies, copyOf(name), name]) rmSync(join(dirname(file), each), { force: true });
}

/**
 * Reads a file, or gives `null` if there is none. One that `parse` finds damaged is set aside, and replaced by its copy
 * or else by the fallback. Any other error, such as that a file is from a newer version, leaves it alone.
 */
export function readRepairing<T>(
  file: string,
  parse: (text: string) => T,
  fallback = (): Fallback => REMOVE,
): T | null {
  const text = readText(file);
  if (text === null) return null;
  const whole = parseIfWhole(text, parse);
  const copy = readText(copyOf(file));
  const hasGoodCopy = copy !== null && (copy === text ? whole : parseIfWhole(copy, parse)) !== null;
  if (whole) {
    if (copy !== null && !hasGoodCopy) ifWritable(() => writeWhole(copyOf(file), text, PRIVATE));
    return whole.value;
  }
  const { text: replacement, effect } = hasGoodCopy ? { text: copy, effect: RESTORED } : fallback();
  ifWritable(() => {
    // Another process may have repaired or rewritten it by now.
    if (!setAside(file, effect, text)) return;
    if (replacement === null) rmSync(file, { force: true });
    else writeWhole(file, replacement, { ...PRIVATE, durable: true });
  });
  return replacement === null ? null : parse(replacement);
}

/** Reads a file that is made once and never changes, and makes it if there is none. */
export function readOrCreate(file: string, format: RegExp, create: () => string): string {
  if (!existsSync(file)) writeOnce(file, create(), { ...PRIVATE, durable: true });
  const text =
    readRepairing(file, textMatching(format), () => ({ text: create(), effect: 'A new one was made.' })) ?? '';
  if (readText(copyOf(file)) !== text) ifWritable(() => writeWhole(copyOf(file), text, PRIVATE));
  return text;
}

/** A parser for a file of plain text. */
export function textMatching(format: RegExp): (text: string) => string {
  return (text) => {
    if (!format.test(text)) throw new DamagedFileError();
    return text;
  };
}

/** Saves a damaged file's bytes beside it, and leaves word for the user. `false` if it no longer holds `text`. */
export function setAside(file: string, effect: string, text?: string): boolean {
  const bytes = readFileSync(file);
  if (text !== undefined && bytes.toString() !== text) return false;
  const saved = `${file}.damaged-${digest(bytes.toString('latin1'), 8)}`;
  writeWhole(saved, bytes, PRIVATE);
  noteSetAside(saved, `${file} was damaged, and is set aside as ${basename(saved)}. ${effect}`);
  return true;
}

export function copyOf(file: string): string {
  return `${file}.copy`;
}

function parseIfWhole<T>(text: string, parse: (text: string) => T): { value: T } | null {
  try {
    return { value: parse(text) };
  } catch (error) {
    if (error instanceof DamagedFileError) return null;
    throw error;
  }
}

/** A reader may have a full disk or a read-only home, and leaves the repair to the next. */
export function ifWritable(write: () => void): void {
  try {
    write();
  } catch {}
}
