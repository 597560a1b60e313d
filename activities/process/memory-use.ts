import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { runPs } from '../store/process-identity.ts';

export interface ProcessMemory {
  pid: number;
  name: string;
  bytes: number;
}

export function totalOf(processes: ProcessMemory[]): number {
  return processes.reduce((total, { bytes }) => total + bytes, 0);
}

/**
 * What these processes hold. Dividing shared pages among their users takes a walk of the page tables, so it is done only
 * when the quick count, which can only be higher, is above `exactAbove`.
 */
export async function memoryOf(pids: number[], exactAbove: number): Promise<ProcessMemory[]> {
  if (process.platform !== 'linux') return memoryFromPs(pids);
  const quick = await Promise.all(pids.map(fromStatus));
  return totalOf(quick) > exactAbove ? Promise.all(quick.map(withSharesDivided)) : quick;
}

/** `ps` shows only the resident size, in which a shared page counts for each process that has touched it. */
export function memoryFromPs(pids: number[]): ProcessMemory[] {
  return runPs(['-axww', '-o', 'pid=,rss=,comm='])
    .split('\n')
    .flatMap((line) => {
      const [, pid, kilobytes, command = ''] = /^\s*(\d+)\s+(\d+)\s+(.*)$/.exec(line) ?? [];
      if (!pids.includes(Number(pid))) return [];
      return [{ pid: Number(pid), name: basename(command), bytes: Number(kilobytes) * 1024 }];
    });
}

/** Pages of mapped files are left out: the system drops them when it needs the room. */
async function fromStatus(pid: number): Promise<ProcessMemory> {
  const status = await readProc(pid, 'status');
  const name = /^Name:\t(.*)$/m.exec(status)?.[1] ?? '';
  return { pid, name, bytes: sumOf(status, /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm) };
}

async function withSharesDivided({ pid, name }: ProcessMemory): Promise<ProcessMemory> {
  const rollup = await readProc(pid, 'smaps_rollup');
  // It has ended, or does not let itself be inspected.
  if (!rollup) return fromStatus(pid);
  // Linux before 5.3 does not tell the kinds of page apart.
  const fields = rollup.includes('Pss_Anon:')
    ? /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm
    : /^(?:Swap)?Pss:\s+(\d+)/gm;
  return { pid, name, bytes: sumOf(rollup, fields) };
}

function sumOf(text: string, kilobytes: RegExp): number {
  return [...text.matchAll(kilobytes)].reduce((total, [, count]) => total + Number(count) * 1024, 0);
}

function readProc(pid: number, file: string): Promise<string> {
  return readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
}
