import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { type Charter, MAX_CHARTER_BYTES } from '../../core/charter/charter.ts';
import { parseCharter } from '../../core/charter/parse.ts';
import { type ParsedConfig, parseConfig } from '../../core/config/parse.ts';
import { CONFIG_FILE, defaultConfig } from '../../core/config/schema.ts';
import { hasCode, messageOf, UsageError } from '../../core/errors.ts';
import { HARNESS_NAMES } from '../harness/registry.ts';
import { decodeText } from './decode.ts';

export const MAX_CONFIG_BYTES = 64 * 1024;

/** The checkout's config, or the defaults when it has none. */
export function readConfig(root: string): ParsedConfig {
  const path = join(root, CONFIG_FILE);
  if (isPresent(path)) {
    const text = readUserText(path, { label: CONFIG_FILE, maxBytes: MAX_CONFIG_BYTES });
    return parseConfig(text, { file: CONFIG_FILE, harnesses: HARNESS_NAMES });
  }
  const misnamed = [CONFIG_FILE.replace(/yml$/, 'yaml'), `${CONFIG_FILE}.txt`].find((name) =>
    existsSync(join(root, name)),
  );
  if (misnamed) throw new UsageError(`${misnamed}: this name is not read. Rename the file to ${CONFIG_FILE}.`);
  return { config: defaultConfig(), notes: [] };
}

export function readCharter(root: string, relativePath: string): Charter {
  const path = resolve(root, relativePath);
  if (!isPresent(path)) {
    throw new UsageError(
      `${relativePath}: there is no charter. Write one with \`ouroboros init\`, or start without: \`ouroboros run "GOAL"\`.`,
    );
  }
  return parseCharter(readCharterText(path, relativePath), relativePath);
}

export function readCharterText(path: string, label: string): string {
  return readUserText(path, { label, maxBytes: MAX_CHARTER_BYTES });
}

/**
 * Reads a file that a person saved, in any usual encoding, as text with LF line ends.
 * `label` is what messages call the file. `maxBytes` limits the text as UTF-8, however it was saved.
 */
export function readUserText(path: string, { label, maxBytes }: { label: string; maxBytes: number }): string {
  const tooLarge = new UsageError(
    `${label}: the file is over the limit of ${Math.round(maxBytes / 1024)} KB. Shorten it.`,
  );
  try {
    // Looked at before it is opened: opening a pipe waits for a writer.
    const stats = statSync(path);
    if (!stats.isFile()) {
      const found = stats.isDirectory() ? 'a folder' : 'a pipe or a device';
      throw new UsageError(`${label}: expected a file, found ${found}. Save the text in a file.`);
    }
    if (stats.size > 4 * (maxBytes + 1)) throw tooLarge;
    const text = decodeText(readFileSync(path), label);
    if (Buffer.byteLength(text) > maxBytes) throw tooLarge;
    return text;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (hasCode(error, 'ENOENT', 'ENOTDIR'))
      throw new UsageError(`${label}: there is no such file. Check the path, or where it links to.`);
    throw new UsageError(`${label}: the file cannot be read (${messageOf(error)}). Check its path and permissions.`);
  }
}

/** The charter's path from the root. */
export function insideRepository(root: string, path: string): string {
  const inside = relative(root, resolve(root, path));
  if (inside.split('/')[0] !== '..' && !isAbsolute(inside)) return inside;
  throw new UsageError(
    `${CONFIG_FILE}: "goal" is ${path}, outside the repository. The charter is committed with the run: move it in.`,
  );
}

/** A broken link or an unreadable folder counts, so that it is reported and not taken for "no file". */
function isPresent(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch (error) {
    return !hasCode(error, 'ENOENT', 'ENOTDIR');
  }
}
