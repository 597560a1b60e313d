import { UsageError } from '../errors.ts';

/** Something to tell the user about one line of a file: its cause, then its remedy. */
export interface Problem {
  line: number;
  message: string;
}

const MAX_SHOWN = 10;

/** `file:line: message` for each, in file order, up to a limit. */
export function listProblems(file: string, problems: Problem[]): string[] {
  const lines = problems.toSorted((a, b) => a.line - b.line).map(({ line, message }) => `${file}:${line}: ${message}`);
  if (lines.length <= MAX_SHOWN) return lines;
  return [...lines.slice(0, MAX_SHOWN), `${file}: and ${lines.length - MAX_SHOWN} more.`];
}

export function errorAt(file: string, line: number, message: string): UsageError {
  return new UsageError(`${file}:${line}: ${message}`);
}
