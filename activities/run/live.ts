import { readView } from '../journal/read.ts';
import { hasEnvironment } from './environment.ts';
import type { Launch } from './launch.ts';

/** Launched, and not stopped. A closed run has no environment, so its journal, which may be long, is not read. */
export function isLive({ runId }: Launch): boolean {
  return hasEnvironment(runId) && readView(runId)?.stopped === null;
}
