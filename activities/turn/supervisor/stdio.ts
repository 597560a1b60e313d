import { spawn, spawnSync } from 'node:child_process';
import { constants, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';

// Node's own "pipes" are sockets, which Linux will not open by name: `tee /dev/stderr` and `cat /dev/stdin` would fail.

/** A descriptor that gives the text, then the end of input, whether or not anyone reads it. */
export function openInput(folder: string, text: string): number {
  const file = join(folder, 'stdin.tmp');
  writeFileSync(file, text, { mode: 0o600 });
  const fd = openSync(file, 'r');
  rmSync(file);
  return fd;
}

/** Real pipes for stdout and stderr; none where Node's own will do, or where they cannot be made. */
export function openPipes(folder: string): { reader: Readable; writer: number }[] {
  const files = ['stdout.tmp', 'stderr.tmp'].map((name) => join(folder, name));
  if (process.platform !== 'linux' || spawnSync('mkfifo', files, { stdio: 'ignore' }).status !== 0) return [];
  return files.map((file) => {
    const fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(file, 'w');
    rmSync(file);
    return { reader: new Socket({ fd, readable: true, writable: false }), writer };
  });
}

/** Leaves a reader on a pipe for as long as anything writes to it, or a kept server would die at its next log line. */
export function keepOpen(pipe: Readable): void {
  if (pipe.destroyed) return;
  spawn('cat', { cwd: '/', detached: true, stdio: [pipe, 'ignore', 'ignore'] }).on('error', () => {});
}
