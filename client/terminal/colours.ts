import type { TaskState } from '../../core/backlog/state.ts';
import type { RunStatus } from '../../core/journal/select.ts';
import type { IterationOutcome } from '../../core/loop/iteration-outcome.ts';

export type Colour = 'green' | 'yellow' | 'red' | 'cyan' | 'gray';

export const STATUS_COLOURS: Record<RunStatus, Colour> = {
  running: 'green',
  waiting: 'yellow',
  paused: 'yellow',
  interrupted: 'red',
  stopped: 'cyan',
};

export const TASK_COLOURS: Record<TaskState, Colour> = {
  queued: 'gray',
  running: 'cyan',
  done: 'green',
  failed: 'red',
  blocked: 'yellow',
};

export const OUTCOME_COLOURS: Record<IterationOutcome, Colour> = {
  kept: 'green',
  held: 'yellow',
  reverted: 'red',
  unchanged: 'gray',
  failed: 'red',
};
