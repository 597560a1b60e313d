import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import { workInFlight } from '../../core/journal/facts/progress.ts';
import { oneLine } from '../../core/text.ts';
import { whyDisabled } from './keys.ts';
import { type Frame, Row } from './parts.tsx';

/** The last key's result, the current prompt, and the available keys. */
export function Footer(frame: Frame): ReactNode {
  const { mode, note, draft } = frame.panel;
  return (
    <Box flexDirection="column" flexShrink={0}>
      {note && <Text color={note.failed ? 'red' : 'green'}>{oneLine(note.text, 240)}</Text>}
      {mode === 'steering' && (
        <Box>
          <Box flexShrink={0}>
            <Text bold>Steer: </Text>
          </Box>
          <Text wrap="truncate-start">{draft.slice(-frame.columns).replace(/\s/g, ' ')}█</Text>
        </Box>
      )}
      {mode === 'confirming' && (
        <Text bold color="yellow">
          {frame.view.task ? 'Stop this task?' : 'Stop the run?'}
        </Text>
      )}
      <Row>
        {keysOf(frame).map(([key, does]) => (
          <Text key={key}>
            <Text bold color="cyan">
              {key}
            </Text>
            {` ${does}   `}
          </Text>
        ))}
      </Row>
    </Box>
  );
}

function keysOf(frame: Frame): [string, string][] {
  const { mode } = frame.panel;
  if (mode === 'steering') return Object.entries({ enter: 'send', esc: 'cancel' });
  if (mode === 'confirming')
    return Object.entries({ y: `after ${workInFlight(frame.view)}`, '!': 'now', 'any other key': 'no' });
  const steering = { p: frame.view.pause ? 'resume' : 'pause', s: 'steer', x: 'stop', r: 'clear blocks' };
  const allowed = Object.entries(steering).filter(([key]) => !whyDisabled(frame, frame.role, key));
  if (frame.view.backlog) return [['q', 'quit'], ['↑↓', 'task'], ['enter', 'open'], ...allowed];
  const back = Object.entries(frame.view.task ? { esc: 'back' } : {});
  return [['q', 'quit'], ...back, ...allowed, ['↑↓', 'scroll']];
}
