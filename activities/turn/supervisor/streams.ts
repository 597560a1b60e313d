import { setImmediate as nextLoop, setTimeout as sleep } from 'node:timers/promises';
import type { Reducer } from '../../harness/adapter.ts';
import type { AgentProcess } from './agent.ts';
import { splitLines } from './lines.ts';
import { openLog } from './log.ts';

/** Whatever the agent wrote is in the pipes once it is gone. Their end may never come: others can hold them open. */
const DRAIN_MS = 50;

/** Feeds the agent's output to the log and the reducer. Gives the function that reads the last of it. */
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
