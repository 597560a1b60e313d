import { commandLine } from '../shell.ts';
import type { TaskSource } from './state.ts';

/** The command that continues a backlog, from the root of its checkout. */
export function backlogCommand(run: string, { kind, name }: TaskSource): string {
  return commandLine('ouroboros', 'run', kind === 'file' ? '--tasks' : '--issues', name, '--run-name', run);
}
