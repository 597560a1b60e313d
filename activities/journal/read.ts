import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { JOURNAL_VERSION, type JournalLine } from '../../core/journal/events.ts';
import { reduce } from '../../core/journal/reduce.ts';
import type { RunView } from '../../core/journal/view.ts';
import { runPath } from '../run/launch.ts';

/** How far this process has read one journal, and what it has made of it. */
export interface Reading {
  offset: number;
  /** The file ends in part of a line: a writer is at work, or died in the middle. */
  torn: boolean;
  view: RunView | null;
  /** The latest keys. A step is only ever repeated straight after itself. */
  keys: Set<string>;
}

const KEYS_KEPT = 2000;
const readings = new Map<string, Reading>();

export function journalPath(runId: string): string {
  return runPath(runId, 'journal.jsonl');
}

/** The run as its journal has it now. Only new lines are read, and the same object is updated from call to call. */
export function readView(runId: string): RunView | null {
  return catchUp(runId).view;
}

export function catchUp(runId: string): Reading {
  const reading = readings.get(runId) ?? { offset: 0, torn: false, view: null, keys: new Set() };
  readings.set(runId, reading);
  const { lines, offset, torn } = readLines(runId, reading.offset);
  for (const line of lines) {
    if (line.key && reading.keys.has(line.key)) continue;
    if (line.key) reading.keys.add(line.key);
    reading.view = reduce(reading.view, line);
  }
  for (const key of reading.keys) {
    if (reading.keys.size <= KEYS_KEPT) break;
    reading.keys.delete(key);
  }
  return Object.assign(reading, { offset, torn });
}

/** Frees what was read of a run that has ended. */
export function forgetJournal(runId: string): void {
  readings.delete(runId);
}

/** The whole lines from a byte offset on, and the offset to go on from. What a crash left half written is passed over. */
export function readLines(runId: string, from: number): { lines: JournalLine[]; offset: number; torn: boolean } {
  const file = journalPath(runId);
  const bytes = Buffer.allocUnsafe(Math.max(0, (statSync(file, { throwIfNoEntry: false })?.size ?? 0) - from));
  if (bytes.length === 0) return { lines: [], offset: from, torn: false };
  const fd = openSync(file, 'r');
  try {
    const read = bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, from));
    const end = read.lastIndexOf('\n') + 1;
    const lines = read.toString('utf8', 0, end).split('\n').flatMap(parseLine);
    if (lines.some(({ v }) => v > JOURNAL_VERSION))
      throw new Error(`${file} is from a newer Ouroboros. Upgrade to read it.`);
    return { lines, offset: from + end, torn: end < read.length };
  } finally {
    closeSync(fd);
  }
}

function parseLine(text: string): JournalLine[] {
  try {
    return text.startsWith('{') ? [JSON.parse(text)] : [];
  } catch {
    return [];
  }
}
