import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Charter } from '../../core/charter/charter.ts';
import { MAX_CHARTER_BYTES } from '../../core/charter/charter.ts';
import { withIds } from '../../core/charter/ids.ts';
import { charterSchema } from '../../core/charter/stored.ts';
import type { Notice } from '../../core/journal/events.ts';
import { whenEdited } from '../../core/journal/facts/charter-edit.ts';
import { digest } from './digest.ts';
import { readText, writeWhole } from './files.ts';
import { loseRun } from './halt.ts';
import { note, viewOf } from './journal.ts';
import { type Launch, runPath } from './launch.ts';
import { removeWithCopies } from './repair.ts';
import { readStored, writeStored } from './stored-file.ts';
import { readUserText } from './user-text.ts';

/** A file's timestamp comes from a coarser clock than the journal's. */
const FILE_CLOCK_LAG_MS = 20;

/** Stored in the run's folder, where agents cannot edit it. */
export function charterInForce({ runId }: Launch): Charter {
  const file = runPath(runId, 'charter.json');
  const charter = readStored(file, charterSchema, () => ({ text: null, effect: loseRun(runId, file) }));
  if (!charter) throw new Error('The run has no charter.');
  return charter;
}

export function launchWithCharter(launch: Launch, charter: Charter): void {
  const { runId } = launch;
  const earlier = readStored(runPath(runId, 'charter.json'), charterSchema);
  removeWithCopies(nextPath(runId));
  rmSync(editedCharterPath(runId), { force: true });
  writeStored(runPath(runId, 'charter.json'), withStableIds(earlier, charter));
  writeWhole(replacedPath(runId), fileText(launch) ?? '');
}

/** Keeps a new charter until the next iteration begins. */
export function proposeCharter(launch: Launch, charter: Charter): void {
  writeStored(nextPath(launch.runId), withStableIds(charterInForce(launch), charter));
}

/** The charter that the next iteration will have. */
export function nextCharter(launch: Launch): Charter {
  return readStored(nextPath(launch.runId), charterSchema) ?? charterInForce(launch);
}

/** Applies a proposed charter, and updates the checkout's file to match. */
export function adoptCharter(launch: Launch): { charter: Charter; rewritten: boolean } {
  const next = readStored(nextPath(launch.runId), charterSchema);
  if (next) {
    writeStored(runPath(launch.runId, 'charter.json'), next);
    removeWithCopies(nextPath(launch.runId));
  }
  const charter = charterInForce(launch);
  const rewritten = fileText(launch) !== charter.text;
  if (launch.charterPath && rewritten) writeWhole(join(launch.dir, launch.charterPath), charter.text);
  rmSync(replacedPath(launch.runId), { force: true });
  return { charter, rewritten };
}

/** Saves and flags an edit to the charter file. Its author is never certain, so only `charter adopt` applies it. */
export function setAsideCharterEdit(launch: Launch): void {
  const text = fileText(launch);
  if (text === null || text === charterInForce(launch).text || text === nextCharter(launch).text) return;
  if (text === readText(replacedPath(launch.runId))) return;
  writeWhole(editedCharterPath(launch.runId), text);
  const editedIn = turnOfEdit(launch);
  const when = editedIn === undefined ? '' : ` ${whenEdited(editedIn)}`;
  const flag = `${launch.charterPath} was edited${when}. The edit is set aside, and the charter in force is unchanged.`;
  const n = viewOf(launch).iterations.at(-1)?.n ?? 0;
  note(
    launch,
    { type: 'notice', kind: 'charter_edit', n, text: flag, restore: 'ouroboros charter adopt', editedIn },
    `${n}/charter/${digest(text, 12)}`,
  );
}

/** An edit is attributed by its timestamp. */
function turnOfEdit(launch: Launch): Notice['editedIn'] {
  const at = statSync(join(launch.dir, launch.charterPath ?? ''), { throwIfNoEntry: false })?.mtimeMs;
  if (at === undefined) return undefined;
  const turns = viewOf(launch)
    .iterations.slice(-2)
    .flatMap((iteration) => iteration.turns);
  const turn = turns.findLast(({ startedAt }) => startedAt <= at + FILE_CLOCK_LAG_MS);
  return turn && (!turn.end || at <= turn.end.observation.at) ? { role: turn.role, n: turn.n } : null;
}

export function editedCharterPath(runId: string): string {
  return runPath(runId, 'charter.edited.md');
}

/** A criterion whose text is unchanged keeps its id, wherever it now stands in the list. */
function withStableIds(earlier: Charter | null, charter: Charter): Charter {
  return { ...charter, criteria: withIds(charter.criteria, earlier?.criteria) };
}

function fileText({ dir, charterPath }: Launch): string | null {
  try {
    return charterPath && readCharterText(join(dir, charterPath), charterPath);
  } catch {
    return null;
  }
}

/** What the launch found in the charter's file. It is no edit, though it differs until the first iteration rewrites it. */
function replacedPath(runId: string): string {
  return runPath(runId, 'charter.replaced.md');
}

function nextPath(runId: string): string {
  return runPath(runId, 'charter.next.json');
}

export function readCharterText(path: string, label: string): string {
  return readUserText(path, { label, maxBytes: MAX_CHARTER_BYTES });
}
