import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import type { RunNow } from '../runs/find.ts';
import type { Panel } from './keys.ts';

/** All that one frame is drawn from. */
export interface Frame extends RunNow {
  now: number;
  columns: number;
  rows: number;
  tools: string[];
  panel: Panel;
  role: string | undefined;
}

/** Exactly one row. What does not fit is cut from the main text, never from `aside`, which is set to the right. */
export function Row({ children, aside }: { children: ReactNode; aside?: ReactNode }): ReactNode {
  return (
    <Box height={1} flexShrink={0} columnGap={2}>
      <Box flexGrow={1} flexBasis={0}>
        <Text wrap="truncate">{children}</Text>
      </Box>
      {aside ? (
        <Box flexShrink={0}>
          <Text>{aside}</Text>
        </Box>
      ) : null}
    </Box>
  );
}

export function Rule({ title, columns }: { title: string; columns: number }): ReactNode {
  return (
    <Row>
      <Text dimColor>{`── ${title} `.padEnd(columns, '─')}</Text>
    </Row>
  );
}
