import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes, oneLine, plural } from '../../../core/text.ts';
import { signalProcess } from '../../store/process-identity.ts';
import { memoryOf, type ProcessMemory, totalOf } from '../memory-use.ts';
import { findMembers, type ProcessTree } from '../process-tree.ts';
import type { Ending } from './ending.ts';

/** Running `ps` costs far more than reading `/proc`. */
const INTERVAL_MS = process.platform === 'linux' ? 250 : 1000;
/** Measuring takes no more than about this share of a core, unless readings would then be further apart than the maximum. */
const TIME_SHARE = 0.05;
const MAX_INTERVAL_MS = 3000;
const CONFIRM_AFTER_MS = 50;

/** Ends the turn once its processes hold more than `limit` bytes between them. Returns a function that stops watching. */
export function limitMemory(tree: ProcessTree, limit: number, end: (ending: Ending) => void): () => void {
  let watching = true;
  const measure = (): Promise<ProcessMemory[]> => {
    const pids = findMembers(tree).map(({ pid }) => pid);
    return memoryOf(pids, limit);
  };
  const check = async (): Promise<void> => {
    if (totalOf(await measure()) <= limit) return;
    // Processes are read one by one, so a page can be counted twice while they fork and exit.
    await sleep(CONFIRM_AFTER_MS);
    const processes = (await measure()).sort((a, b) => b.bytes - a.bytes);
    if (!watching || totalOf(processes) <= limit) return;
    watching = false;
    end({ kind: 'failed', failure: { kind: 'error', cause: 'memory', detail: describe(processes, limit) } });
    // The others get the usual time to end by themselves. In that time this one could fill the machine.
    const largest = tree.members.find(({ pid }) => pid === processes[0]?.pid);
    if (largest) signalProcess(largest, 'SIGKILL');
  };
  const watch = async (): Promise<void> => {
    for (let pause = INTERVAL_MS; await sleep(pause).then(() => watching); ) {
      const began = performance.now();
      // A table of processes that cannot be read now is no reason to end the turn.
      await check().catch(() => {});
      pause = Math.min(Math.max(INTERVAL_MS, (performance.now() - began) / TIME_SHARE), MAX_INTERVAL_MS);
    }
  };
  void watch();
  return () => {
    watching = false;
  };
}

function describe(processes: ProcessMemory[], limit: number): string {
  const [largest] = processes;
  const whose =
    largest && processes.length > 1
      ? ` The largest of its ${plural(processes.length, 'process', 'processes')} was ${oneLine(largest.name, 40)}, with ${formatBytes(largest.bytes)}.`
      : '';
  return `It was ended for holding ${formatBytes(totalOf(processes))} of memory, more than the ${formatBytes(limit)} of memory_max.${whose}`;
}
