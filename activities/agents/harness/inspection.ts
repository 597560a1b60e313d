import { oneLine } from '../../../core/text.ts';
import type { TurnRequest } from '../../process/turn.ts';
import type { Reply } from './program.ts';
import type { Project } from './saved-settings.ts';

/** What the settings of the user and the administrator mean for one role. */
export interface Inspection {
  /** Why every turn would fail, and the remedy. */
  problem: string | null;
  /** What would restrict or alter a turn. */
  notes: string[];
}

/** It may start the CLI, but gives it no prompt, so no model is called. */
export type Inspect = (
  role: Pick<TurnRequest, 'entry' | 'access' | 'billing'> & { sandboxed?: boolean },
  at: Project,
) => Promise<Inspection>;

const MAX_LISTED = 8;

export function failedStart(
  cli: string,
  reply: Reply,
  remedy = 'Fix that, or give the role to another harness.',
): string {
  return `${cli} cannot start a turn: ${causeOf(reply)}. ${remedy}`;
}

export function causeOf({ stderr, stdout }: Reply): string {
  const lines = (stderr || stdout).split('\n').filter((line) => !/^(?:warning\b|\d{4}-\d\d-\d\dT)/i.test(line));
  return (
    oneLine(
      lines
        .join(' ')
        .trim()
        .replace(/^error: |\.$/gi, ''),
      400,
    ) || 'it gave no reason'
  );
}

export function listed(names: string[]): string {
  const more = names.length > MAX_LISTED ? [`and ${names.length - MAX_LISTED} more`] : [];
  return [...names.slice(0, MAX_LISTED).map((name) => oneLine(name, 80)), ...more].join(', ');
}
