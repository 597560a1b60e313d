import { Box, renderToString, Text } from 'ink';
import type { ReactNode } from 'react';
import { needsOf } from '../../core/journal/facts/needs.ts';
import { elapsedMs } from '../../core/journal/facts/spending.ts';
import { missionBesideTitle } from '../../core/journal/facts/words.ts';
import { formatSpan, oneLine } from '../../core/text.ts';
import { spentWords } from '../status/phrases.ts';
import { STATUS_COLOURS } from '../terminal/colours.ts';
import { Activity } from './activity.tsx';
import { Footer } from './footer.tsx';
import { Gauges } from './gauges.tsx';
import { History } from './history.tsx';
import { type Frame, Row } from './parts.tsx';
import { Tasks } from './tasks.tsx';

/** One frame, of exactly the terminal's size. A small screen drops the oldest iterations first. */
export function drawScreen(frame: Frame): string {
  const screen = (
    <Box flexDirection="column" width={frame.columns} height={frame.rows}>
      <Box flexDirection="column" flexGrow={1} flexBasis={0} overflow="hidden">
        <Header {...frame} />
        <Needs {...frame} />
        <Activity {...frame} />
        <Gauges {...frame} />
        {frame.view.backlog ? <Tasks {...frame} /> : <History {...frame} />}
      </Box>
      <Footer {...frame} />
    </Box>
  );
  return renderToString(screen, { columns: frame.columns });
}

function Header({ view, status, now, columns }: Frame): ReactNode {
  const spent = `${formatSpan(elapsedMs(view, status, now))}, ${spentWords(view)}`;
  return (
    <>
      <Row aside={columns >= 60 && <Text dimColor>{spent}</Text>}>
        <Text bold>{oneLine(view.run, 40)}</Text> <Text color={STATUS_COLOURS[status]}>● {status}</Text>
        <Text dimColor>{`  ${oneLine(view.branch ?? view.flow, 80)}`}</Text>
      </Row>
      <Row>
        <Text bold>{oneLine(view.goal.title, 200)}</Text>
        <Text dimColor>{`  ${oneLine(missionBesideTitle(view.goal), 300)}`}</Text>
      </Row>
    </>
  );
}

function Needs({ view, status, now }: Frame): ReactNode {
  return needsOf(view, status, now).map(({ text, command }) => (
    <Box key={text} flexShrink={0} flexDirection="column">
      <Text color="red">
        <Text bold>Needs you: </Text>
        {oneLine(text, 300)}
      </Text>
      {command && <Text bold>{`  ${oneLine(command, 200)}`}</Text>}
    </Box>
  ));
}
