import { parseTasks } from '../../core/backlog/parse.ts';
import type { Task } from '../../core/backlog/task.ts';
import { readUserText } from '../store/user-text.ts';

const MAX_TASK_FILE_BYTES = 8 * 1024 * 1024;

/** The tasks of a backlog's file, in the order in which they should start. `label` is what messages call the file. */
export function readTaskFile(path: string, label: string = path): Task[] {
  return parseTasks(readUserText(path, { label, maxBytes: MAX_TASK_FILE_BYTES }), label);
}
