import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, fdatasyncSync, openSync, statSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { hasCode } from '../../core/errors.ts';
import { type JournalEvent, type JournalLine, journalLineSchema, type Notice } from '../../core/journal/events.ts';
import { viewAfter } from '../../core/journal/reduce.ts';
import type { RunView } from '../../core/journal/view.ts';
import { redactFields } from '../../core/redact.ts';
import { FORMAT_VERSION, refuseNewer } from '../../core/stored.ts';
import { digest } from './digest.ts';
import { releaseReserve } from './disk-reserve.ts';
import { knownSecrets } from './environment.ts';
import { readRange, readText, writeJson } from './files.ts';
import { appendToCopy, isShorterThanCopy, restoreFromCopy } from './journal-copy.ts';
import type { Launch } from './launch.ts';
import { runPath } from './launch.ts';

/** This process's position in one journal, and the view so far. */
interface Reading {
  /** Another one means that the file was replaced. */
  inode: number;
  offset: number;
  /** The file ends in a partial line: a writer is active, or died mid-write. */
  torn: boolean;
  view: RunView | null;
  /** The latest keys. A step is only ever repeated straight after itself. */
  keys: Set<string>;
}

const KEYS_KEPT = 2000;
const readings = new Map<string, Reading>();
const verbatimReadings = new Map<string, Reading>();

export function journalPath(runId: string): string {
  return runPath(runId, 'journal.jsonl');
}

/** The run's current view. Only new lines are read. Views are immutable: call again for updates. */
export function readView(runId: string): RunView | null {
  return catchUp(runId).view;
}

function catchUp(runId: string, { verbatim = false } = {}): Reading {
  const cache = verbatim ? verbatimReadings : readings;
  const file = journalPath(runId);
  const { ino: inode = 0, size = 0 } = statSync(file, { throwIfNoEntry: false }) ?? {};
  const known = cache.get(runId);
  const isKnown = known?.inode === inode && known.offset <= size;
  const reading = isKnown ? known : { inode, offset: 0, torn: false, view: null, keys: new Set<string>() };
  const { lines, offset, torn, skipped } = readLines(runId, reading.offset);
  const isSuspect = skipped > 0 || (torn && !reading.torn) || (!isKnown && isShorterThanCopy(file));
  if (isSuspect && restoreFromCopy(file)) return catchUp(runId, { verbatim });
  cache.set(runId, reading);
  const fresh = lines.filter(({ key }) => !key || (!reading.keys.has(key) && reading.keys.add(key)));
  const said = verbatim ? fresh.map((line) => originalOf(runId, line)) : fresh;
  if (said.length > 0) reading.view = viewAfter(reading.view, said);
  for (const key of reading.keys) {
    if (reading.keys.size <= KEYS_KEPT) break;
    reading.keys.delete(key);
  }
  return Object.assign(reading, { offset, torn });
}

/** Frees what was read of a run that has ended. */
export function forgetJournal(runId: string): void {
  readings.delete(runId);
  verbatimReadings.delete(runId);
}

/** The whole lines from a byte offset on, and the offset to go on from. A half-written or damaged line is skipped. */
export function readLines(
  runId: string,
  from: number,
): { lines: JournalLine[]; offset: number; torn: boolean; skipped: number } {
  const file = journalPath(runId);
  const bytes = readRange(file, from);
  const end = bytes.lastIndexOf('\n') + 1;
  const texts = bytes.toString('utf8', 0, end).split('\n');
  const lines = texts.flatMap((text) => parseLine(file, text));
  return { lines, offset: from + end, torn: end < bytes.length, skipped: texts.length - 1 - lines.length };
}

/** The view of a journal that is not on this disk, such as one that a pool's worker has pushed. */
export function viewOfText(journal: string): RunView | null {
  const keys = new Set<string>();
  const lines = journal.split('\n').flatMap((text) => parseLine('The pushed journal', text));
  return viewAfter(
    null,
    lines.filter(({ key }) => !key || (!keys.has(key) && keys.add(key))),
  );
}

function parseLine(file: string, text: string): JournalLine[] {
  let json: unknown;
  try {
    json = text && JSON.parse(text);
  } catch {
    return [];
  }
  refuseNewer(file, json, 'v');
  const { data } = journalLineSchema.safeParse(json, { jitless: true });
  return data ? [data] : [];
}

type Launched = Pick<Launch, 'runId' | 'id'>;

const ROOM_FOR_A_LINE = 32 * 1024;

/** Appends an event, redacted. With a `key`, a step that is repeated within the launch writes it only once. */
export function note({ runId, id }: Launched, event: JournalEvent, key?: string): void {
  const line = { v: FORMAT_VERSION, at: Date.now(), key: key && `${id}/${key}`, ...event };
  try {
    append(runId, line);
  } catch (error) {
    if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
    releaseReserve(runId, ROOM_FOR_A_LINE);
    append(runId, line);
  }
}

/** Notifies the user, at most once per iteration. */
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

/** The view with nothing redacted. It is for prompts alone: agents are told what was really said. */
export function verbatimViewOf(launch: Pick<Launch, 'runId'>): RunView {
  const { runId } = launch;
  return (existsSync(originalsPath(runId)) && catchUp(runId, { verbatim: true }).view) || viewOf(launch);
}

/** Beside the transcripts, which hold the same words, and are removed with them. */
export function originalsPath(runId: string, ...file: string[]): string {
  return runPath(runId, 'turns', 'originals', ...file);
}

function originalOf(runId: string, line: JournalLine): JournalLine {
  // A pool's journal comes from a remote, so the name is not trusted to stay in the folder.
  const file = line.original && originalsPath(runId, basename(line.original));
  return (file && parseLine(file, readText(file) ?? '')[0]) || line;
}

/** The line as it may be stored. If that differs, the original is saved first. */
function redacted(runId: string, line: JournalLine): JournalLine {
  const clean = redactFields(line, knownSecrets(runId));
  if (JSON.stringify(clean) === JSON.stringify(line)) return line;
  const original = `${randomUUID()}.json`;
  writeJson(originalsPath(runId, original), line, { durable: true });
  return { ...clean, original };
}

function append(runId: string, line: JournalLine): void {
  const { keys, torn } = catchUp(runId);
  if (line.key && keys.has(line.key)) return;
  const text = `${torn ? '\n' : ''}${JSON.stringify(redacted(runId, line))}\n`;
  const fd = openSync(journalPath(runId), 'a', 0o600);
  try {
    writeFileSync(fd, text);
    // Later steps read what earlier ones wrote, so it must be as durable as the workflow's own history.
    fdatasyncSync(fd);
  } finally {
    closeSync(fd);
  }
  appendToCopy(journalPath(runId), text);
}

/** Takes back the report of a failing step. With `step`, only if it is that one's. */
export function noteRecovery(launch: Pick<Launch, 'runId' | 'id'>, step?: string): void {
  const { fault } = viewOf(launch);
  if (fault && (step === undefined || fault.step === step)) note(launch, { type: 'recovered' });
}
