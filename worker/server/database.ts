import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import * as z from 'zod/mini';
import { noteSetAside } from '../../activities/store/damage-log.ts';
import { readRange } from '../../activities/store/files.ts';
import { markLost } from '../../activities/store/halt.ts';
import { homeFolder, homePath } from '../../activities/store/home.ts';
import { liveRuns } from '../../activities/store/runs.ts';
import { readStored, writeStored } from '../../activities/store/stored-file.ts';
import type { ServerBinary } from './binary.ts';
import { sharesSchema } from './version.ts';

/** Kept beside the database. */
const recordSchema = z.object({
  /** False until the first start is through. A server killed before that leaves a file with half a schema. */
  usable: z.boolean(),
  binary: z.object({ path: z.string(), serverVersion: z.string(), stamp: z.string() }),
});
type DatabaseRecord = z.infer<typeof recordSchema>;

const SUFFIXES = ['', '-wal', '-shm', '-journal'];
const HEADER = 'SQLite format 3\0';
/** SQLite's own words, with its code. */
const DAMAGE =
  /(file is not a database|database disk image is malformed|malformed database schema).{0,200}?\((11|26)\)/;
/** What a start says when the write-ahead log was lost. */
const MISSING_TABLE = /no such table: \w+/;

/** The server that last ran on this home's database, if there is a database. */
export function databaseBinary(): ServerBinary | null {
  const record = readRecord();
  return record?.usable && !databaseLoss() ? record.binary : null;
}

/** Why the database cannot be opened, as a sentence, where that shows without a server. */
export function databaseLoss(): string | null {
  const file = databaseFile();
  if (!existsSync(file)) return `The server's database, ${file}, went missing.`;
  const isWhole = readRange(file, 0, HEADER.length).toString() === HEADER;
  return isWhole ? null : `The server's database, ${file}, was damaged.`;
}

/** Returns the path of a database that this server can open or make. Only an unfinished first one is deleted. */
export function prepareDatabase(binary: ServerBinary): string {
  homeFolder('server');
  const file = databaseFile();
  const record = readRecord();
  const loss = databaseLoss();
  // No workflow was ever started on what an unfinished first start left.
  if (record?.usable === false) for (const suffix of SUFFIXES) rmSync(file + suffix, { force: true });
  else if (loss) setDatabaseAside(loss);
  else if (record && !sharesSchema(record.binary.serverVersion, binary.serverVersion))
    setDatabaseAside(`The server's database, ${file}, needs Temporal ${record.binary.serverVersion}, which is gone.`);
  if (!existsSync(file)) writeRecord({ usable: false, binary });
  return file;
}

/** The words in a server's output that say that its database is damaged. */
export function damageIn(output: string): string | null {
  return DAMAGE.exec(output)?.[0] ?? null;
}

/** Sets the database aside if that is why its server ended, and says whether it did. */
export function setAsideIfDamaged(cause: string): boolean {
  const damage = readRecord()?.usable === false ? null : (damageIn(cause) ?? MISSING_TABLE.exec(cause)?.[0]);
  if (damage) setDatabaseAside(`The server's database, ${databaseFile()}, was damaged: ${damage}.`);
  return Boolean(damage);
}

export function markDatabaseUsable(binary: ServerBinary): void {
  const record: DatabaseRecord = { usable: true, binary };
  if (JSON.stringify(record) !== JSON.stringify(readRecord())) writeRecord(record);
}

/** The workflows of the live runs go with it. All else of a run is in git and in the run's folder. */
function setDatabaseAside(cause: string): void {
  const file = databaseFile();
  const saved = `${file}.old-${new Date().toISOString().replace(/\D/g, '')}`;
  const parts = SUFFIXES.filter((suffix) => existsSync(file + suffix));
  for (const launch of liveRuns()) if (launch.cluster === null) markLost(launch, cause);
  // The main file goes last, so that a crash here leaves no log for a new database to replay.
  for (const suffix of parts.toReversed()) renameSync(file + suffix, saved + suffix);
  if (parts.length > 0)
    noteSetAside(saved + parts[0], `${cause} It is set aside as ${basename(saved)}, and a new one is in use.`);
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
