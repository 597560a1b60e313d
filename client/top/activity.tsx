import { Text } from 'ink';
import type { ReactNode } from 'react';
import { happeningNow } from '../../core/journal/facts/now.ts';
import { endedIterations } from '../../core/journal/facts/progress.ts';
import { oneLine, plural } from '../../core/text.ts';
import { jobLines } from '../status/jobs.ts';
import { activeBlocks, blockWords } from '../status/phrases.ts';
import { type Frame, Row, Rule } from './parts.tsx';

/** The stage and its clock, the blocks with their countdowns, and the agent's tool calls. */
export function Activity({ view, status, now, columns, rows, tools }: Frame): ReactNode {
  const doing = view.stopped ? '' : (endedIterations(view).at(-1)?.critic?.doing ?? '');
  const unread = view.steering.filter(({ n }) => n === null).length;
  // The height stays the same between turns, so that the rows below do not jump.
  const room = status === 'running' && !view.backlog ? Math.max(1, Math.min(8, Math.floor((rows - 12) / 3))) : 0;
  const shown = tools.slice(Math.max(0, tools.length - room)).map((tool) => `› ${tool}`);
  const slots = Array.from({ length: room }, (_, slot) => slot);
  return (
    <>
      <Rule title="Now" columns={columns} />
      <Row>
        <Text bold>{oneLine(happeningNow(view, status, now), 300)}</Text>
      </Row>
      {view.fault?.count === 1 && (
        <Row>
          <Text color="yellow">{oneLine(`Retrying ${view.fault.step}: ${view.fault.message}`, 300)}</Text>
        </Row>
      )}
      {(view.stopped ? [] : activeBlocks(view, now)).map((block) => (
        <Row key={`${block.account} ${block.model}`}>
          <Text color="yellow">{oneLine(blockWords(block, now), 300)}</Text>
        </Row>
      ))}
      {jobLines(view, now, 1).map((line) => (
        <Row key={line}>Job: {line}</Row>
      ))}
      {unread > 0 && (
        <Row>{`Steering: ${plural(unread, 'message')} for the next ${view.stopped ? 'launch' : 'iteration'}`}</Row>
      )}
      {doing !== '' && <Row>Task: {oneLine(doing, 300)}</Row>}
      {slots.map((slot) => (
        <Row key={slot}>
          <Text dimColor={slot !== shown.length - 1}>
            {' '}
            {shown[slot] ?? (slot === 0 && view.turn ? 'no tool calls to show' : '')}
          </Text>
        </Row>
      ))}
    </>
  );
}
