import { closeSync, copyFileSync, fstatSync, openSync, statSync, truncateSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { readRange } from '../activities/store/files.ts';
import { homeFolder, homePath } from '../activities/store/home.ts';

export type LogName = 'host' | 'server' | 'worker';

const ROTATE_BYTES = 5 * 1024 * 1024;
const TAIL_BYTES = 64 * 1024;

/** Writes a JSON line to stdout, which is this process's log. A full disk loses the line and nothing more. */
export function log(level: string, msg: string, fields: object = {}): void {
  try {
    writeSync(1, `${JSON.stringify({ time: new Date().toISOString(), level, msg, ...fields }, plainValue)}\n`);
  } catch {}
}

export function logFile(name: LogName): string {
  return homePath('logs', `${name}.log`);
}

/** Opens a log for a new process to write to. `written` gives the end of what has been added since. */
export function withLog<T>(name: LogName, start: (fd: number) => T): { started: T; written: () => string } {
  const fd = openSync(join(homeFolder('logs'), `${name}.log`), 'a', 0o600);
  try {
    const from = fstatSync(fd).size;
    return { started: start(fd), written: () => readFrom(logFile(name), from) };
  } finally {
    closeSync(fd);
  }
}

/** The line that best says why a process ended: its last error, else its last line. */
export function causeIn(output: string): string | null {
  const lines = output.split('\n').filter((line) => line.trim());
  const line = lines.findLast((text) => /^\w*Error\b|^panic:|"level":"(error|fatal)"/i.test(text)) ?? lines.at(-1);
  if (!line) return null;
  try {
    const { msg, error } = JSON.parse(line) as { msg?: string; error?: unknown };
    return typeof error === 'string' ? `${msg}: ${error}` : (msg ?? line);
  } catch {
    return line.replace(/^Error: /, '');
  }
}

/** Copies and truncates, since each process keeps its log open. */
export function rotateLogs(): void {
  for (const file of (['host', 'server', 'worker'] as const).map(logFile)) {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) < ROTATE_BYTES) continue;
    copyFileSync(file, `${file}.1`);
    truncateSync(file);
  }
}

/** The end of what the file has after `from`. If it is shorter than that, it was rotated. */
function readFrom(file: string, from: number): string {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return readRange(file, Math.max(size < from ? 0 : from, size - TAIL_BYTES)).toString();
}

function plainValue(_key: string, value: unknown): unknown {
  if (value instanceof Error) return value.stack ?? value.message;
  return typeof value === 'bigint' ? String(value) : value;
}

export function withLogHint(cause: string, name: LogName): string {
  return `${cause.replace(/\.$/, '')}. See ${logFile(name)}.`;
}
