import { existsSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { listFolder, writeJson, writeOnce } from './files.ts';
import { isRunning, ownIdentity, type ProcessIdentity } from './process-identity.ts';
import { readRepairing } from './repair.ts';
import { parseStored } from './stored-file.ts';

export const processSchema: z.ZodMiniType<ProcessIdentity> = z.object({
  pid: z.number(),
  started: z.string(),
  boot: z.string(),
  namespace: z.optional(z.string()),
});

/**
 * A lock between processes. Its folder holds numbered files, and the highest names the holder. A stale lock is never
 * removed: it is taken over by creating the next number, which only one process can do.
 */
export class FileLock<Holder> {
  private readonly folder: string;
  private readonly schema: z.ZodMiniType<Holder | null>;
  private readonly isLive: (holder: Holder) => boolean;

  constructor(folder: string, schema: z.ZodMiniType<Holder>, isLive: (holder: Holder) => boolean) {
    this.folder = folder;
    this.schema = z.nullable(schema);
    this.isLive = isLive;
  }

  holder(): Holder | null {
    return this.holderOf(this.highest());
  }

  /** Returns the current holder, or `null` once `self` holds the lock. */
  take(self: Holder): Holder | null {
    for (;;) {
      const last = this.highest();
      const other = this.holderOf(last);
      if (other) return other;
      // A slow process may recreate a number that was since superseded and deleted.
      if (!writeOnce(this.file(last + 1), JSON.stringify(self)) || this.highest() !== last + 1) continue;
      for (const old of this.numbers()) if (old <= last) rmSync(this.file(old), { force: true });
      return null;
    }
  }

  /** Only for the holder. The file is emptied and not deleted, because the numbers must only rise. */
  release(): void {
    const file = this.file(this.highest());
    if (existsSync(file)) truncateSync(file);
  }

  /** Only for the holder. */
  update(self: Holder): void {
    writeJson(this.file(this.highest()), self);
  }

  private holderOf(number: number): Holder | null {
    const file = this.file(number);
    // An empty file is a lock that was released. A damaged one is left empty too, since the numbers must only rise.
    const parse = (text: string): Holder | null => (text ? parseStored(file, text, this.schema) : null);
    const holder = readRepairing(file, parse, () => ({ text: '', effect: 'It was a lock, and is made anew.' }));
    return holder !== null && this.isLive(holder) ? holder : null;
  }

  private highest(): number {
    return Math.max(0, ...this.numbers());
  }

  private numbers(): number[] {
    return listFolder(this.folder).map(Number).filter(Number.isInteger);
  }

  private file(number: number): string {
    return join(this.folder, String(number));
  }
}

const POLL_MS = 50;

/** With neither, the wait for a lock has no end. */
interface Wait {
  signal?: AbortSignal;
  /** The message is that of the error, and is given the holder's process id. */
  timeout?: { ms: number; message(pid: number | undefined): string };
}

/** A lock that expires when its holder exits. */
export class ProcessLock extends FileLock<ProcessIdentity> {
  constructor(folder: string, isLive: (holder: ProcessIdentity) => boolean = isRunning) {
    super(folder, processSchema, isLive);
  }

  tryTake(): boolean {
    return this.take(ownIdentity()) === null;
  }

  /** Waits for the lock. The caller releases it. */
  async acquire({ signal, timeout }: Wait = {}): Promise<void> {
    // Polls are counted, so that time for which the machine slept is not.
    for (let waited = 0; !this.tryTake(); waited += POLL_MS) {
      if (timeout && waited >= timeout.ms) throw new Error(timeout.message(this.holder()?.pid));
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  /** Waits for the lock, and holds it while `work` runs. */
  async hold<T>(work: () => T | Promise<T>, wait?: Wait): Promise<T> {
    await this.acquire(wait);
    try {
      return await work();
    } finally {
      this.release();
    }
  }

  isMine(): boolean {
    return this.holder()?.pid === process.pid;
  }
}
