import { closeSync, openSync, renameSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextLoop, setTimeout as sleep } from 'node:timers/promises';
import type { Reducer } from '../turn.ts';
import { FILES } from '../turn-folder.ts';
import type { AgentProcess } from './spawn-agent.ts';

/** Whatever the agent wrote is in the pipes once it has exited. Its children can hold them open for ever. */
const DRAIN_MS = 50;

/** Feeds the agent's output to the log and the reducer. Returns a function that reads the rest. */
export function readOutput(
  agent: AgentProcess,
  folder: string,
  reducer: Reducer,
  onOutput: () => void,
): () => Promise<void> {
  const log = openLog(folder);
  const streams = (['stdout', 'stderr'] as const).map((name) => {
    const lines = splitLines((line) => reducer.push(name, line));
    const closed = new Promise((resolve) => agent[name].on('close', resolve));
    agent[name].setEncoding('utf8').on('data', (text: string) => {
      log(text);
      lines.push(text);
      onOutput();
    });
    return { lines, closed };
  });
  return async () => {
    // After a stall, timers fire before pipes are read.
    await Promise.race([Promise.all(streams.map(({ closed }) => closed)), sleep(DRAIN_MS).then(() => nextLoop())]);
    for (const { lines } of streams) lines.flush();
  };
}

/** An event that carries an image runs to a few megabytes. The rest of a longer line is dropped. */
const MAX_LINE = 16 * 2 ** 20;

interface LineSplitter {
  push(text: string): void;
  /** Emits a last line that has no newline. */
  flush(): void;
}

function splitLines(onLine: (line: string) => void): LineSplitter {
  let line = '';
  const add = (text: string): void => {
    line += text.slice(0, MAX_LINE - line.length);
  };
  const emit = (): void => {
    const whole = line;
    line = '';
    onLine(whole);
  };
  return {
    push(text) {
      let start = 0;
      for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
        add(text.slice(start, end));
        emit();
        start = end + 1;
      }
      add(text.slice(start));
    },
    flush() {
      if (line) emit();
    },
  };
}

/** The log is two files of about this size at most: the end of the output matters most. */
const PART_BYTES = 8 * 2 ** 20;

/** Returns a function that appends to the turn's log. */
function openLog(folder: string): (text: string) => void {
  const file = join(folder, FILES.output);
  let fd: number | null = null;
  let size = 0;
  return (text) => {
    try {
      if (fd !== null && size >= PART_BYTES) {
        renameSync(file, join(folder, FILES.olderOutput));
        closeSync(fd);
        fd = null;
        size = 0;
      }
      fd ??= openSync(file, 'a', 0o600);
      size += writeSync(fd, text);
    } catch {
      // A full disk costs a piece of the log, not the turn: the reducer reads the stream itself.
    }
  };
}
