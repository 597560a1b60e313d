import { existsSync, lstatSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import type { Charter } from '../../core/charter/charter.ts';
import { parseCharter } from '../../core/charter/parse.ts';
import { type ParsedConfig, parseConfig } from '../../core/config/parse.ts';
import { CONFIG_FILE, defaultConfig } from '../../core/config/schema.ts';
import { hasCode, UsageError } from '../../core/errors.ts';
import { HARNESS_NAMES } from '../agents/harness/registry.ts';
import { readCharterText } from '../store/charter.ts';
import { readUserText } from '../store/user-text.ts';

export const MAX_CONFIG_BYTES = 64 * 1024;

/** The checkout's config, or the defaults when it has none. */
export function readConfig(root: string): ParsedConfig {
  const path = join(root, CONFIG_FILE);
  if (isPresent(path)) return readConfigFile(path, CONFIG_FILE);
  const misnamed = [CONFIG_FILE.replace(/yml$/, 'yaml'), `${CONFIG_FILE}.txt`].find((name) =>
    existsSync(join(root, name)),
  );
  if (misnamed)
    throw new UsageError(
      `${misnamed}: Ouroboros does not read a file of this name. Rename the file to ${CONFIG_FILE}.`,
    );
  return { config: defaultConfig(), notes: [] };
}

export function readConfigFile(path: string, label: string): ParsedConfig {
  const text = readUserText(path, { label, maxBytes: MAX_CONFIG_BYTES });
  return parseConfig(text, { file: label, harnesses: HARNESS_NAMES });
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

/** The charter's path from the root. */
export function insideRepository(root: string, path: string, configFile = CONFIG_FILE): string {
  const inside = relative(root, resolve(root, path));
  if (inside.split('/')[0] !== '..' && !isAbsolute(inside)) return inside;
  throw new UsageError(
    `${configFile}: "goal" is ${path}, outside the repository. The charter is committed with the run, so move it into the repository.`,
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
