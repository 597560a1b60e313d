import { realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { homeOf, listSettings } from '../environment.ts';
import { foldersDownTo, type InstructionFile, instructionFile, subfoldersWith } from '../instructions.ts';
import type { Project } from '../saved-settings.ts';
import { claudeFolder } from './settings.ts';

const MAX_IMPORT_DEPTH = 5;
const CODE = /^ *```[\s\S]*?^ *```|`[^`\n]*`/gm;
const IMPORT = /(?<=^|\s)@((?:\\ |\S)+)/g;
const NAMES_PATHS = /^---\r?\n(?:(?!---).*\r?\n)*?paths:/;

/** The files that Claude Code loads as instructions, but for the administrator's, which it always loads itself. */
export async function claudeInstructions(project: Project): Promise<InstructionFile[]> {
  const { cwd, env } = project;
  const user = claudeFolder(env);
  const subfolders = await subfoldersWith(['CLAUDE.md', 'AGENTS.md'], project);
  const own = [...instructionFile(join(user, 'CLAUDE.md')), ...rulesIn(join(user, 'rules'))];
  const projects = [
    ...foldersDownTo(cwd).flatMap((folder) => filesIn(folder, false)),
    ...subfolders.flatMap((folder) => filesIn(folder, true)),
  ];
  return [
    ...own.flatMap((file) => withImports(file, homeOf(env), '')),
    // Claude Code asks before it lets a project import a file from outside.
    ...projects.flatMap((file) => withImports(file, homeOf(env), realpathSync(cwd))),
  ];
}

/** AGENTS.md counts only where there is no CLAUDE.md. */
function filesIn(folder: string, scoped: boolean): InstructionFile[] {
  const read = (...names: string[]): InstructionFile[] =>
    names.flatMap((name) => instructionFile(join(folder, name), scoped));
  const shared = read('CLAUDE.md', '.claude/CLAUDE.md');
  const rules = scoped ? [] : rulesIn(join(folder, '.claude/rules'));
  return [...(shared.length > 0 ? shared : read('AGENTS.md')), ...rules, ...read('CLAUDE.local.md')];
}

function rulesIn(folder: string): InstructionFile[] {
  return listSettings(folder, { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .flatMap((name) => instructionFile(join(folder, name)))
    .map((file) => ({ ...file, scoped: NAMES_PATHS.test(file.text) }));
}

/** The file, followed by those below `root` that it imports with `@path`. */
function withImports(file: InstructionFile, home: string, root: string): InstructionFile[] {
  const found = new Map([[file.path, file]]);
  let latest = [file];
  for (let depth = 0; depth < MAX_IMPORT_DEPTH; depth++) {
    latest = [...new Set(latest.flatMap((each) => importsOf(each, home)))]
      .filter((path) => !found.has(path))
      .flatMap((path) => instructionFile(path, file.scoped))
      .filter(({ path, text }) => realpathSync(path).startsWith(`${root}/`) && !text.includes('\0'));
    for (const each of latest) found.set(each.path, each);
  }
  return [...found.values()];
}

function importsOf({ path, text }: InstructionFile, home: string): string[] {
  return [...text.replace(CODE, '').matchAll(IMPORT)].map(([, target = '']) => {
    const name = target.replace(/#.*/, '').replaceAll('\\ ', ' ');
    return name.startsWith('~/') ? join(home, name.slice(2)) : resolve(dirname(path), name);
  });
}
