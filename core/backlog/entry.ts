// A task as a file has it, before its id and dependencies are worked out. Every format is read into this.

export interface Entry {
  line: number;
  /** The id that the file gives. */
  id: string | null;
  /** Such as "3" for "Task 3". It changes when the list is edited, so it is no id, but dependencies may name it. */
  number: string | null;
  title: string;
  description: string;
  checks: string[];
  after: Reference[];
  done: boolean;
  /** Lower starts sooner. */
  priority: number;
  /** Tasks of one group may run together, after those of the group before. */
  group: number | null;
}

/** One or more other tasks, as the file names them. */
export interface Reference {
  line: number;
  text: string;
  /** A sentence, which may also name things that are no tasks. */
  prose: boolean;
}

export interface TaskDocument {
  entries: Entry[];
  /** What the file says besides its tasks. */
  context: string;
}

const NORMAL = Number.MAX_SAFE_INTEGER;

/** Reads `2`, `P2` and words such as `high`. A task with no priority comes after all but the low ones. */
export function priorityOf(text: string): number {
  const number = /^\W*?p?(-?\d+(?:\.\d+)?)/i.exec(text)?.[1];
  if (number) return Number(number);
  if (/critical|urgent|highest|blocker/i.test(text)) return 0;
  if (/high|must/i.test(text)) return 1;
  return /\blow|could/i.test(text) ? NORMAL + 1 : NORMAL;
}

const FINISHED =
  /^\P{L}*(done|completed?|closed|finished|pass(ed|es|ing)|implemented|merged|resolved|shipped|cancell?ed|skipped|deferred|won.?t.?(do|fix))(?!\p{L})/iu;

/** Whether a status says that the task is not to be run. */
export function isFinished(status: string): boolean {
  return FINISHED.test(status) || /^[✅✔☑]\P{L}*$/u.test(status);
}
