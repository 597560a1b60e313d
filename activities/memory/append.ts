import { join } from 'node:path';
import { digest } from '../store/digest.ts';
import { writeOnce } from '../store/files.ts';
import { formatRecord, type RecordDraft } from './format/record.ts';
import { nextId, pathOf } from './layout.ts';
import type { Memory } from './store.ts';

/** Writes the next record, and notes it in `memory`. No file is ever replaced. */
export function appendRecord(memory: Memory, draft: RecordDraft): string {
  for (;;) {
    const id = nextId('record', memory.records);
    const written = writeOnce(join(memory.root, pathOf('record', id)), formatRecord(id, draft), { durable: true });
    memory.records.push(id);
    memory.unfolded.push(id);
    if (written) return id;
  }
}

/** A UUID (version 8) derived from `key`, so that a retried step finds the record it already wrote. */
export function nodeIdOf(key: string): string {
  return digest(key, 30).replace(/^(.{8})(.{4})(.{3})(.{3})/, '$1-$2-8$3-8$4-');
}
