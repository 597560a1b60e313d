// Finds a user's flow, and reads it with the files that it imports. None of its code runs here.

import { existsSync, realpathSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type Node, type Program, parse } from 'acorn';
import { importedUrl } from '../../activities/process/flow/imported-url.ts';
import { shownPath } from '../../activities/process/flow/run-flow.ts';
import { listFolder } from '../../activities/store/files.ts';
import { homePath } from '../../activities/store/home.ts';
import { readUserText } from '../../activities/store/user-text.ts';
import { errorAt } from '../../core/config/problem.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { FLOWS } from '../../core/flows/registry.ts';
import type { FlowFailure, FlowSource } from '../../core/flows/user/protocol.ts';
import { oneLine } from '../../core/text.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_FILES = 100;
const MODULE = /\.m?js$/;

/** The path that `-f` means. A name is looked for in each of `projects`, and then in the home. */
export function findFlowFile(name: string, projects: string[]): string {
  const label = oneLine(name, 200);
  if (name.includes('/') || /\.[cm]?[jt]s$/.test(name)) {
    if (!existsSync(name)) throw new UsageError(`${label}: there is no such file. Check the path given to -f.`);
    if (!MODULE.test(name)) throw new UsageError(`${label}: expected a JavaScript module, whose name ends in .mjs.`);
    return resolve(name);
  }
  const folders = [...projects.map((dir) => join(dir, '.ouroboros', 'flows')), homePath('flows')];
  const found = folders.map((folder) => join(folder, `${name}.mjs`)).find(existsSync);
  if (found) return found;
  const own = folders.flatMap(listFolder).flatMap((file) => (file.endsWith('.mjs') ? file.slice(0, -4) : []));
  const choices = oneLine([...new Set([...FLOWS.keys(), ...own])].join(', '), 500);
  throw new UsageError(
    `Unknown flow "${oneLine(name, 60)}". Choose one of: ${choices}. Or give the path of a file, such as ./my-loop.mjs.`,
  );
}

/** Reads the file and, through every `import` statement that names a path, those that it needs. */
export function readFlowSource(file: string, here: string): FlowSource {
  const entry = pathToFileURL(realpathSync(file)).href;
  const files: FlowSource['files'] = {};
  const read = (url: string): void => {
    const label = shownPath(url, here);
    const text = readUserText(fileURLToPath(url), { label, maxBytes: MAX_FILE_BYTES });
    files[url] = text;
    if (url.endsWith('.json')) return;
    for (const { specifier, line } of importsOf(parseModule(text, label))) {
      const imported = importedUrl(specifier, url);
      if (imported === null || imported in files) continue;
      const problem = whyNotCopied(fileURLToPath(imported), Object.keys(files).length);
      if (problem) throw errorAt(label, line, `cannot import "${oneLine(specifier, 200)}": ${problem}`);
      read(imported);
    }
  };
  read(entry);
  return { entry, files };
}

function whyNotCopied(path: string, copied: number): string | null {
  if (!existsSync(path)) return 'there is no such file. Give its whole name, with the extension.';
  if (!MODULE.test(path) && extname(path) !== '.json') return 'a flow can import .mjs, .js and .json files.';
  return copied < MAX_FILES ? null : `a flow can have at most ${MAX_FILES} files. Install the rest as a package.`;
}

/** Where a failure that has no stack trace belongs: at the import or the key that it names, or else at the export. */
export function placeOf({ problem, key }: FlowFailure, { entry, files }: FlowSource): FlowFailure['at'] {
  const modules = Object.entries(files).flatMap(([url, text]) =>
    url.endsWith('.json') ? [] : { url, program: parseModule(text, url) },
  );
  const missing = /Cannot find (?:package|module) '(.+?)'|(node:\S+)|(\S+\.json)/.exec(problem)?.slice(1).find(Boolean);
  for (const { url, program } of missing ? modules : []) {
    const isMeant = (specifier: string): boolean =>
      specifier.startsWith(missing ?? '') || problem.includes(importedUrl(specifier, url) ?? `/${specifier}'`);
    const found = importsOf(program).find(({ specifier }) => isMeant(specifier));
    if (found) return { url, line: found.line };
  }
  const lines = (files[entry] ?? '').split('\n');
  const exported = modules[0]?.program.body.find(({ type }) => type === 'ExportDefaultDeclaration');
  const hasKey = new RegExp(`(^|[\\s{,'"])${key?.replace(/\W/g, '\\$&')}['"]?\\s*[:(,]`);
  const index = key === undefined ? -1 : lines.findIndex((line) => hasKey.test(line));
  return { url: entry, line: index >= 0 ? index + 1 : exported ? lineOf(exported) : 1 };
}

/** Node's own error for bad syntax in an imported module has no line. */
function parseModule(text: string, label: string): Program {
  try {
    return parse(text, { ecmaVersion: 'latest', sourceType: 'module', locations: true });
  } catch (error) {
    const [, problem = '', line = 1] = /^(.*?)(?: \((\d+):\d+\))?$/s.exec(messageOf(error)) ?? [];
    const hint = /[‘’“”]/.test(problem) ? ' Type plain quotes in its place.' : '';
    throw errorAt(label, Number(line), `syntax error: ${oneLine(problem, 200)}.${hint}`);
  }
}

function importsOf({ body }: Program): { specifier: string; line: number }[] {
  return body.flatMap((node) =>
    'source' in node && node.source ? { specifier: String(node.source.value), line: lineOf(node) } : [],
  );
}

function lineOf({ loc }: Node): number {
  return loc?.start.line ?? 1;
}
