import { Text } from 'ink';
import type { ReactNode } from 'react';
import {
  endedIterations,
  isThreeRoles,
  iterationTally,
  mainReason,
  verdictOf,
} from '../../core/journal/facts/progress.ts';
import { iterationMs } from '../../core/journal/facts/spending.ts';
import { formatSpan, oneLine } from '../../core/text.ts';
import { OUTCOME_COLOURS } from '../terminal/colours.ts';
import { type Frame, Row, Rule } from './parts.tsx';

/** On a screen of this many columns the reason for an unusual verdict follows what was done. */
const WIDE = 120;

/** The latest iterations, newest first. */
export function History({ view, columns, rows, panel }: Frame): ReactNode {
  const newestFirst = endedIterations(view).reverse();
  const shown = newestFirst.slice(panel.scroll, panel.scroll + rows);
  const widest = (cells: (string | null)[]): number => Math.max(0, ...cells.map((cell) => cell?.length ?? 0)) + 2;
  const numberWidth = widest(shown.map(({ n }) => `#${n}`));
  const outcomeWidth = widest(shown.map(({ outcome }) => outcome));
  const verdictWidth = isThreeRoles(view) ? widest(shown.map(verdictOf)) : 0;
  return (
    <>
      <Rule title={iterationTally(view)} columns={columns} />
      {shown.map((iteration) => {
        const { n, outcome, did } = iteration;
        const reason = verdictOf(iteration) === 'continue' ? '' : mainReason(iteration);
        return (
          <Row key={n} aside={<Text dimColor>{formatSpan(iterationMs(iteration))}</Text>}>
            {`#${n}`.padEnd(numberWidth)}
            <Text color={outcome ? OUTCOME_COLOURS[outcome] : undefined}>{(outcome ?? '').padEnd(outcomeWidth)}</Text>
            <Text dimColor>{(verdictOf(iteration) ?? '').padEnd(verdictWidth)}</Text>
            {oneLine(did, 200)}
            {columns >= WIDE && reason && <Text dimColor>{` — ${oneLine(reason, 300)}`}</Text>}
          </Row>
        );
      })}
    </>
  );
}
