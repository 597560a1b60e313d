// A read-only turn must not load instruction files from the checkout, where the actor can edit them.
// It gets their text as it was at the launch instead.

import { basename, dirname, join } from 'node:path';
import { readSettings } from './environment.ts';
import { ask } from './program.ts';
import { type Project, saveFile } from './saved-settings.ts';

export interface InstructionFile {
  path: string;
  text: string;
  /** It covers only part of the project, so the CLI itself would load it on demand. */
  scoped: boolean;
}

/** A monorepo can have hundreds of scoped files. Past this many characters they are listed, not quoted. */
const MAX_SCOPED_TEXT = 32_000;

const HEADING = `# Instructions of the user and the project

These files are quoted as they were when the run was launched. Where the checkout's copy differs, follow the text here.
A file in a subfolder, or one that names paths, applies only to those files.`;

/** The file, unless it is missing or blank. */
export function instructionFile(path: string, scoped = false): InstructionFile[] {
  const text = readSettings(dirname(path), basename(path)).trim();
  return text ? [{ path, text, scoped }] : [];
}

/** The first of these names that the folder has. */
export function firstInstructionFile(folder: string, names: string[], scoped = false): InstructionFile[] {
  return names.flatMap((name) => instructionFile(join(folder, name), scoped)).slice(0, 1);
}

/** From the root of the file system down to the folder itself. */
export function foldersDownTo(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...foldersDownTo(dirname(folder)), folder];
}

/** The subfolders of the project in which git tracks a file with one of these names. */
export async function subfoldersWith(names: string[], { cwd, env }: Project): Promise<string[]> {
  const { stdout } = await ask('git', ['ls-files', '-z', '--', ...names.map((name) => `*/${name}`)], env, cwd);
  return [...new Set(stdout.split('\0').flatMap((path) => (path ? dirname(join(cwd, path)) : [])))];
}

/** One document of all the files, or '' if there is none. Files that are only listed are copied into `folder`. */
export function quoteInstructions(files: InstructionFile[], folder: string): string {
  let scopedText = 0;
  const distinct = files.filter(({ path }, index) => files.findIndex((each) => each.path === path) === index);
  const sections = distinct.map(({ path, text, scoped }, index) => {
    if (scoped) scopedText += text.length;
    if (!scoped || scopedText <= MAX_SCOPED_TEXT) return `## ${path}\n\n${text}`;
    const copy = `instructions-${index}.md`;
    saveFile(folder, copy, text);
    return `## ${path}\n\nWhere this file applies, read its copy: ${join(folder, copy)}`;
  });
  return sections.length > 0 ? `${[HEADING, ...sections].join('\n\n')}\n` : '';
}
