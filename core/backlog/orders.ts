import type { RunView } from '../journal/view.ts';
import type { Control } from '../run/control.ts';
import type { RunRef } from '../run/state.ts';
import type { StopReason } from '../run/stop.ts';

/** What only a workflow can do for a task's run: start its workflow, or send it a message. `key` is unique to it. */
export type Order = { key: string; workflowId: string } & (
  | { kind: 'start'; ref: RunRef; snapshot: RunView; ownerKey: string | null }
  | { kind: 'signal'; message: Control }
);

/** What the host tells a backlog's workflow. */
export interface Dispatch {
  /** All that have yet to take effect, also those that the workflow has carried out. */
  orders: Order[];
  /** The workflows of the tasks that are live. */
  children: string[];
  /** Changes when the backlog's snapshot is worth publishing again. */
  status: string;
  /** Set once the backlog has a reason to stop, and no task is left running or in the merge queue. */
  ended: StopReason | null;
}
