import { statfsSync } from 'node:fs';
import { formatBytes } from '../../../core/text.ts';
import type { Ending } from './ending.ts';

const INTERVAL_MS = 250;
const FLOOR_BYTES = 2 ** 30;
/** On a small disk the floor is this share of it. */
const FLOOR_SHARE = 0.05;

/** The free bytes of the folder's disk, and how many must stay free for the run's own work. */
export function diskSpace(folder: string): { free: number; floor: number } {
  const { bavail, blocks, bsize } = statfsSync(folder);
  return { free: bavail * bsize, floor: Math.min(FLOOR_BYTES, blocks * bsize * FLOOR_SHARE) };
}

/** Ends a job before it fills the disk that holds `folder`. Returns a function that stops watching. */
export function limitDisk(folder: string, end: (ending: Ending) => void): () => void {
  const timer = setInterval(() => {
    try {
      const { free, floor } = diskSpace(folder);
      const detail = `It was ended when less than ${formatBytes(floor)} of the disk was free, which the run needs.`;
      if (free < floor) end({ kind: 'failed', failure: { kind: 'error', cause: 'disk', detail } });
    } catch {
      // The folder is gone, which ends the job anyway.
    }
  }, INTERVAL_MS);
  return () => clearInterval(timer);
}
