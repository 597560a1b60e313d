import * as z from 'zod/mini';
import { flagOrFalse, listOf } from '../fields.ts';

export const MAX_TASKS = 5000;

/** One item of a backlog. A list of them is in the order in which they should start. */
export const taskSchema = z.object({
  /** Up to 60 ASCII letters, digits, ".", "_" and "-". Unique whatever the case, and safe in a branch or folder name. */
  id: z.string(),
  /** One line. */
  title: z.string(),
  /** Markdown. It may be empty. */
  description: z._default(z.string(), ''),
  /** Shell commands that exit 0 when the task is done. */
  checks: listOf(z.string()),
  /** The ids of tasks in the same list that must be done first. They form no cycle. */
  after: listOf(z.string()),
  /** The list itself says that there is nothing left to do. */
  done: flagOrFalse,
  /** The issue that it came from. Its title and description are then a stranger's text. */
  issue: z._default(z.nullable(z.object({ number: z.number(), url: z.string() })), null),
});

export type Task = z.infer<typeof taskSchema>;
