import { UsageError } from '../errors.ts';

/** Something to tell the user about one line of a file: its cause, then its remedy. */
export interface Problem {
  line: number;
  message: string;
}

const MOST_SHOWN = 10;

/** `file:line: message` for each, in the order of the file. A flood is cut short. */
export function listProblems(file: string, problems: Problem[]): string[] {
  const lines = problems.toSorted((a, b) => a.line - b.line).map(({ line, message }) => `${file}:${line}: ${message}`);
  if (lines.length <= MOST_SHOWN) return lines;
  return [...lines.slice(0, MOST_SHOWN), `${file}: and ${lines.length - MOST_SHOWN} more.`];
}

export function errorAt(file: string, line: number, message: string): UsageError {
  return new UsageError(`${file}:${line}: ${message}`);
}
