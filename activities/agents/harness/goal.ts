import { join } from 'node:path';
import { clip } from '../../../core/text.ts';
import { writeWhole } from '../../store/files.ts';

const LONGEST_GOAL = 4000;

/** A goal that the CLIs accept. Of a longer task it holds the start, and names a file that holds it all. */
export function goalOf(task: string, scratch: string): string {
  if (task.length <= LONGEST_GOAL) return task;
  const file = join(scratch, 'goal.md');
  writeWhole(file, task, { mode: 0o600 });
  return clip(`Complete the task in ${file}. Read all of that file first. It begins:\n\n${task}`, LONGEST_GOAL);
}
