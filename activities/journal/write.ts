import { closeSync, fdatasyncSync, openSync, writeFileSync } from 'node:fs';
import { hasCode } from '../../core/errors.ts';
import { JOURNAL_VERSION, type JournalEvent, type JournalLine, type Notice } from '../../core/journal/events.ts';
import type { RunView } from '../../core/journal/view.ts';
import { digest } from '../disk/digest.ts';
import type { Launch } from '../run/launch.ts';
import { catchUp, journalPath, readView } from './read.ts';
import { releaseReserve } from './reserve.ts';

type Launched = Pick<Launch, 'runId' | 'id'>;

const ROOM_FOR_A_LINE = 32 * 1024;

/** Appends an event. With a `key`, a step that is repeated within the launch writes it only once. */
export function note({ runId, id }: Launched, event: JournalEvent, key?: string): void {
  const line = { v: JOURNAL_VERSION, at: Date.now(), key: key && `${id}/${key}`, ...event };
  try {
    append(runId, line);
  } catch (error) {
    if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
    releaseReserve(runId, ROOM_FOR_A_LINE);
    append(runId, line);
  }
}

/** Tells the user something, once for each iteration that it is true of. */
export function notice(
  launch: Launched,
  n: number,
  { kind, text, restore = null }: Pick<Notice, 'kind' | 'text'> & Partial<Notice>,
): void {
  note(launch, { type: 'notice', kind, n, text, restore }, `${n}/notice/${digest(`${text}${restore}`, 12)}`);
}

export function isNoted({ runId, id }: Launched, key: string): boolean {
  return catchUp(runId).keys.has(`${id}/${key}`);
}

/** The view of a run that is known to have been launched. */
export function viewOf({ runId }: Pick<Launch, 'runId'>): RunView {
  const view = readView(runId);
  if (!view) throw new Error(`The run's journal is missing: ${journalPath(runId)}`);
  return view;
}

function append(runId: string, line: JournalLine): void {
  const { keys, torn } = catchUp(runId);
  if (line.key && keys.has(line.key)) return;
  const fd = openSync(journalPath(runId), 'a', 0o600);
  try {
    writeFileSync(fd, `${torn ? '\n' : ''}${JSON.stringify(line)}\n`);
    // Later steps read what earlier ones wrote, so it must be as durable as the workflow's own history.
    fdatasyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
