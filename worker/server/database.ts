import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { homeFolder, homePath } from '../../activities/store/home.ts';
import { readStored, writeStored } from '../../activities/store/stored-file.ts';
import type { ServerBinary } from './binary.ts';

/** Kept beside the database. */
const recordSchema = z.object({
  /** False until the first start is through. A server killed before that leaves a file with half a schema. */
  usable: z.boolean(),
  binary: z.object({ path: z.string(), serverVersion: z.string(), stamp: z.string() }),
});
type DatabaseRecord = z.infer<typeof recordSchema>;

/** The server that last ran on this home's database, if there is a database. */
export function databaseBinary(): ServerBinary | null {
  const record = readRecord();
  return record?.usable && existsSync(databaseFile()) ? record.binary : null;
}

/** Returns the database's path. Removes what an unfinished first start left, which holds no workflow. */
export function prepareDatabase(binary: ServerBinary): string {
  homeFolder('server');
  const file = databaseFile();
  if (!existsSync(file) || readRecord()?.usable === false) {
    writeRecord({ usable: false, binary });
    for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(file + suffix, { force: true });
  }
  return file;
}

export function markDatabaseUsable(binary: ServerBinary): void {
  const record: DatabaseRecord = { usable: true, binary };
  if (JSON.stringify(record) !== JSON.stringify(readRecord())) writeRecord(record);
}

function databaseFile(): string {
  return homePath('server', 'temporal.db');
}

function readRecord(): DatabaseRecord | null {
  return readStored(homePath('server', 'database.json'), recordSchema);
}

function writeRecord(record: DatabaseRecord): void {
  writeStored(homePath('server', 'database.json'), record);
}
