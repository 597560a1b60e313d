// `codex exec --json` prints no usage windows, no request counts and no subagent tokens.
// All three are in the rollouts: the files, one per thread, in which Codex records its sessions.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readRange } from '../../../store/files.ts';
import { type Fields, parseFields } from '../stream/fields.ts';

const DAY = 86_400_000;
const CHUNK = 256 * 1024;
const MAX_DAYS = 400;
/** A line's type, and the first line's session id, are within this many bytes of its start. */
const HEAD = 1000;
const RELEVANT = /"type":"(?:token_|AgentMessage"|HookPrompt")/;

/** The thread's rollout, once Codex has made it. */
export function findRollout(home: string, thread: string): string | undefined {
  return rolloutsBetween(home, createdAt(thread), createdAt(thread)).find((file) => file.endsWith(`${thread}.jsonl`));
}

/** The rollouts of the thread's subagents, at any depth, that have been written since the given time. */
export function subagentRollouts(home: string, thread: string, since: number, now: number): string[] {
  const belongsToSubagent = (file: string): boolean =>
    !file.endsWith(`${thread}.jsonl`) &&
    statSync(file).mtimeMs >= since &&
    readAt(file, 0, HEAD).includes(`"session_id":"${thread}"`);
  return rolloutsBetween(home, createdAt(thread), now).filter((file) => attempt(() => belongsToSubagent(file), false));
}

/** Returns a function that reads from where it last stopped, and reports each record of the relevant types. */
export function followRollout(file: string, onRecord: (record: Fields) => void): () => void {
  let offset = 0;
  let partial = '';
  return () => {
    for (let chunk = readAt(file, offset, CHUNK); chunk; chunk = readAt(file, offset, CHUNK)) {
      offset += chunk.length;
      const lines = (partial + chunk).split('\n');
      // The records that matter are short. Truncating a long line only makes it fail to parse.
      partial = (lines.pop() ?? '').slice(0, CHUNK);
      for (const line of lines) if (RELEVANT.test(line.slice(0, HEAD))) onRecord(parseFields(line));
    }
  };
}

/** A thread's id is a version 7 UUID, which starts with the time. */
function createdAt(thread: string): number {
  return Number.parseInt(thread.replace('-', '').slice(0, 12), 16);
}

/** The folders are named by local date, so a day is added on either side. */
function rolloutsBetween(home: string, from: number, to: number): string[] {
  const days = Math.min(MAX_DAYS, Math.max(0, Math.ceil((to - from) / DAY)) + 3);
  return Array.from({ length: days }, (_, index) => new Date(from + (index - 1) * DAY)).flatMap((day) => {
    const folder = join(home, 'sessions', day.toISOString().slice(0, 10).replaceAll('-', '/'));
    return attempt(() => readdirSync(folder), []).map((name) => join(folder, name));
  });
}

/** As Latin-1, so that a character is a byte. A field that is not ASCII must be decoded again. */
function readAt(file: string, offset: number, length: number): string {
  return attempt(() => readRange(file, offset, length).toString('latin1'), '');
}

/** An unreadable rollout loses the figures, but must not fail the turn. */
function attempt<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch {
    return otherwise;
  }
}
