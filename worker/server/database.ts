import { existsSync, rmSync } from 'node:fs';
import { readJson, writeJson } from '../../activities/store/files.ts';
import { homeFolder, homePath } from '../../activities/store/home.ts';
import type { ServerBinary } from './binary.ts';

/** Kept beside the database. */
interface DatabaseRecord {
  version: 1;
  /** False until the first start has succeeded. A server killed before that leaves a file with half a schema. */
  usable: boolean;
  binary: ServerBinary;
}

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
    writeRecord({ version: 1, usable: false, binary });
    for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(file + suffix, { force: true });
  }
  return file;
}

export function markDatabaseUsable(binary: ServerBinary): void {
  const record: DatabaseRecord = { version: 1, usable: true, binary };
  if (JSON.stringify(record) !== JSON.stringify(readRecord())) writeRecord(record);
}

function databaseFile(): string {
  return homePath('server', 'temporal.db');
}

function readRecord(): DatabaseRecord | null {
  return readJson<DatabaseRecord>(homePath('server', 'database.json'));
}

function writeRecord(record: DatabaseRecord): void {
  writeJson(homePath('server', 'database.json'), record, { durable: true });
}
