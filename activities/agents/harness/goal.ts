import { join } from 'node:path';
import { clip } from '../../../core/text.ts';
import { writeWhole } from '../../store/files.ts';

const MAX_GOAL_LENGTH = 4000;

/** A goal within the CLIs' length limit. A longer task is cut short, and the goal names a file with the full text. */
export function goalOf(task: string, scratch: string): string {
  if (task.length <= MAX_GOAL_LENGTH) return task;
  const file = join(scratch, 'goal.md');
  writeWhole(file, task, { mode: 0o600 });
  return clip(`Complete the task in ${file}. Read all of that file first. It begins:\n\n${task}`, MAX_GOAL_LENGTH);
}
