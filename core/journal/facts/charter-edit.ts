import type { Notice } from '../events.ts';
import type { RunView } from '../view.ts';
import type { Need } from './needs.ts';

/** Follows "was edited". */
export function whenEdited(turn: Exclude<Notice['editedIn'], undefined>): string {
  return turn
    ? `during the ${turn.role}'s turn in iteration ${turn.n}, so probably by that agent`
    : 'between turns, when no agent was running';
}

export function charterEditNeed({ charterEdited, notices }: RunView): Need[] {
  if (!charterEdited) return [];
  const turn = notices.findLast(({ kind }) => kind === 'charter_edit')?.editedIn;
  const made = turn === undefined ? 'An agent may have made it.' : `It was made ${whenEdited(turn)}.`;
  const text = `An edit to the charter file was set aside, so the run has not followed it. ${made} To apply it, if it is yours:`;
  return [{ kind: 'charter_edit', text, command: 'ouroboros charter adopt' }];
}
