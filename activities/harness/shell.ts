import type { ChainEntry } from '../../core/chain.ts';
import { command } from './command.ts';

/** A shell command line, as something that a supervisor can run. */
export function shellEntry(line: string): ChainEntry {
  return { harness: command.name, model: null, effort: null, args: [], command: ['/bin/sh', '-c', line] };
}
