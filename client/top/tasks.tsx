import { Text } from 'ink';
import type { ReactNode } from 'react';
import { taskLine, tasksByUrgency, taskTally, titleBesideId } from '../../core/journal/facts/tasks.ts';
import { oneLine } from '../../core/text.ts';
import { TASK_COLOURS } from '../terminal/colours.ts';
import { selectedIndex } from './keys.ts';
import { type Frame, Row, Rule } from './parts.tsx';

/** About what the rest of the screen takes. */
const OTHER_ROWS = 16;

/** A backlog's tasks, the most urgent first. The selected one stays in the upper part, where no screen cuts it off. */
export function Tasks({ view, status, columns, rows, now, panel }: Frame): ReactNode {
  const tasks = tasksByUrgency(view);
  const selected = selectedIndex(tasks, panel);
  const first = Math.max(0, selected - Math.max(0, Math.floor((rows - OTHER_ROWS) / 2)));
  const shown = tasks.slice(first, first + rows);
  const idWidth = Math.min(Math.floor(columns / 3), Math.max(0, ...shown.map(({ id }) => id.length)));
  return (
    <>
      <Rule title={taskTally(view, status) ?? ''} columns={columns} />
      {shown.map((task) => {
        const isSelected = task === tasks[selected];
        const { state, detail, span } = taskLine(view, status, task, now);
        return (
          <Row key={task.id} aside={<Text dimColor>{span}</Text>}>
            {isSelected ? '› ' : '  '}
            <Text color={TASK_COLOURS[task.state]}>{state.padEnd(9)}</Text>
            <Text inverse={isSelected}>{oneLine(task.id, idWidth).padEnd(idWidth)}</Text>
            {detail && `  ${detail}`}
            <Text dimColor>{`  ${titleBesideId(task)}`}</Text>
          </Row>
        );
      })}
    </>
  );
}
