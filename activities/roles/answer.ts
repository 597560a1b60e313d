import type { Role } from '../../core/chain.ts';
import { iterationOf, lastTurn } from '../../core/journal/select.ts';
import type { TurnView } from '../../core/journal/view.ts';
import type { Parsed } from '../../core/parse-answer.ts';
import { clipMiddle } from '../../core/text.ts';
import { isFinal, lastMessageOf } from '../agents/call.ts';
import { notice, verbatimViewOf, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { BUDGET, paragraphs, quoted } from './prompt.ts';

export type Reader<T> = (reply: string) => Parsed<T>;

/** What the actor said at the end of an iteration. */
export function reportOf(launch: Launch, n: number): string {
  const turn = lastTurn(iterationOf(viewOf(launch), n), 'actor');
  return turn ? lastMessageOf(launch, turn) : '';
}

/** The report quoted for another role, with a note if the turn ended abnormally. */
export function quotedReport(launch: Launch, n: number): string {
  const end = lastTurn(iterationOf(verbatimViewOf(launch), n), 'actor')?.end;
  const report = reportOf(launch, n).trim();
  return paragraphs(
    end?.ending !== 'ok' &&
      `The actor's turn did not end normally (${end?.ending ?? 'cut'}: ${end?.detail || 'the run was stopped'}), so its work may be unfinished.`,
    report ? quoted(clipMiddle(report, BUDGET.report)) : 'The actor gave no report.',
  );
}

/** The latest answer that a role gave in this launch for the iteration, or `null` if it has given none. */
export function latestAnswer<T>(launch: Launch, n: number, role: Role, read: Reader<T>): Parsed<T> | null {
  const own = (turn: TurnView): boolean => turn.role === role && turn.id.startsWith(`${launch.id}/`) && isFinal(turn);
  const turn = iterationOf(viewOf(launch), n)?.turns.findLast(own);
  if (!turn?.end) return null;
  const parsed = read(lastMessageOf(launch, turn));
  return parsed.problems && turn.end.ending !== 'ok'
    ? { problems: [`The turn did not finish: ${turn.end.detail}`] }
    : parsed;
}

export function noteBadAnswer(launch: Launch, n: number, role: Role, problems: string[]): void {
  notice(launch, n, {
    kind: 'bad_answer',
    text: `The ${role}'s answer could not be used. ${problems.slice(0, 3).join(' ')}`,
  });
}
