import { refuseConflict, stripPasteArtifacts, unixText } from '../config/clean-text.ts';
import { errorAt } from '../config/problem.ts';
import { readYaml } from '../config/yaml.ts';
import { readJson } from './json.ts';
import { readMarkdown } from './markdown.ts';
import { readStructured } from './structured.ts';
import type { Task } from './task.ts';
import { toTasks } from './task-list.ts';

/**
 * The tasks of a file in any of the formats, in the order in which they should start. Those that are done are among
 * them. Throws a `UsageError`, as `file:line: cause. remedy`.
 */
export function parseTasks(written: string, file: string): Task[] {
  const text = stripPasteArtifacts(unixText(written));
  if (text.trim() === '') throw errorAt(file, 1, 'the file is empty, so there are no tasks. Add one.');
  const format = formatOf(text, file);
  if (format === 'markdown') return toTasks(readMarkdown(text, file), file);
  refuseConflict(
    text.split('\n').map((raw, index) => ({ raw, number: index + 1 })),
    file,
  );
  return toTasks(readStructured((format === 'json' ? readJson : readYaml)(text, file), file), file);
}

function formatOf(text: string, file: string): 'markdown' | 'json' | 'yaml' {
  if (/\.(md|markdown)$/i.test(file)) return 'markdown';
  if (/\.ya?ml$/i.test(file)) return 'yaml';
  if (/\.json[c5]?$/i.test(file) || /^\s*(\{|\[\s*[{"])/.test(text)) return 'json';
  return /^(tasks|userStories):\s*\n\s*- (?!\[.?\])/m.test(text) ? 'yaml' : 'markdown';
}
