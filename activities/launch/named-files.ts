// The files of `--charter` and `--config`. A launch keeps a copy of each, and only the flag takes an edit.
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ParsedConfig } from '../../core/config/parse.ts';
import { CONFIG_FILE, type Config } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { commandLine } from '../../core/shell.ts';
import { nextCharter, readCharterText } from '../store/charter.ts';
import { isSealed, sealConfig } from '../store/entry-environment.ts';
import type { Launch } from '../store/launch.ts';
import { within } from '../workspace/git/paths.ts';
import type { Place } from './place.ts';
import { readConfigFile } from './user-files.ts';

/** `file` is from the root of the checkout, or absolute when it is outside. */
export interface NamedCharter {
  file: string;
  text: string;
}

export interface NamedConfig extends ParsedConfig {
  file: string;
}

/** Where a typed path leads, and the name by which a launch remembers it. */
export function locateFile(typed: string, cwd: string, root: string): { path: string; file: string; exists: boolean } {
  const path = resolve(cwd, typed.replace(/^~(?=\/)/, homedir));
  const exists = existsSync(path);
  const real = exists ? realpathSync(path) : path;
  return { path, exists, file: within(real, root) ? relative(root, real) : real };
}

export function readNamedCharter(typed: string, cwd: string, place: Place): NamedCharter {
  const { path, file, known } = locateNamed('charter', typed, cwd, place);
  return { file, text: known ? nextCharter(known).text : readCharterText(path, typed) };
}

export function readNamedConfig(typed: string, cwd: string, place: Place): NamedConfig {
  const { path, file, known } = locateNamed('config', typed, cwd, place);
  return { file, ...(known ? copyOfConfig(known, file) : readConfigFile(path, typed)) };
}

/** The config of a run whose last launch named one, for a launch that names none. */
export function keptConfig(previous: Launch | undefined, root: string): NamedConfig | undefined {
  const file = previous?.configFile;
  if (!file || file === CONFIG_FILE) return undefined;
  const current = readIfValid(resolve(root, file));
  // The file has the secrets that the copy lacks.
  const isSame = current !== null && isDeepStrictEqual(sealConfig(current), previous.fileConfig);
  const config = isSame ? current : copyOfConfig(previous, file).config;
  return { file, config, notes: [keptNote('config', file)] };
}

export function keptNote(kind: 'charter' | 'config', file: string): string {
  return `The run keeps its copy of the ${kind} in ${file}. To use an edited or different file, name it with --${kind}.`;
}

/** Those of the files that are in the checkout. */
export function inCheckout(files: (string | null | undefined)[]): string[] {
  return files.flatMap((file) => (file && !isAbsolute(file) ? file : []));
}

/** Otherwise the same command would adopt an agent's edit at the next launch. */
export function protecting(config: Config, files: string[]): Config {
  const globs = files.map((file) => file.replace(/^!/, './!')).filter((glob) => !config.protect.includes(glob));
  return { ...config, protect: [...config.protect, ...globs] };
}

/** `known`: a file that was never committed is left on the run's branch when the user switches back to their own. */
function locateNamed(
  kind: 'charter' | 'config',
  typed: string,
  cwd: string,
  { here, earlier }: Place,
): { path: string; file: string; known: Launch | undefined } {
  if (typed.trim() === '') throw new UsageError(`--${kind}: expected the path of a file, found nothing.`);
  const { path, file, exists } = locateFile(typed, cwd, here);
  const isLeft = (launch: Launch): boolean => launch[`${kind}File`] === file && launch.dir === here;
  return { path, file, known: exists || isAbsolute(file) ? undefined : earlier.find(isLeft) };
}

function copyOfConfig({ fileConfig }: Launch, file: string): ParsedConfig {
  if (!isSealed(fileConfig)) return { config: fileConfig, notes: [] };
  throw new UsageError(
    `${file} has changed or is gone, and the run's copy lacks the secret that was written in it. Name the file again: ${commandLine('--config', file)}`,
  );
}

function readIfValid(path: string): Config | null {
  try {
    return readConfigFile(path, path).config;
  } catch (error) {
    if (error instanceof UsageError) return null;
    throw error;
  }
}
