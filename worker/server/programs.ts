import { delimiter } from 'node:path';
import type { Options } from 'execa';
import which from 'which';
import { pathFolders } from '../host/environment.ts';

/** Every program of this name on `PATH`, in its order. */
export function findPrograms(name: string): readonly string[] {
  const path = pathFolders().join(delimiter);
  // An empty path would mean the working directory.
  return (path && which.sync(name, { path, all: true, nothrow: true })) || [];
}

/** Runs a program to its end and gives its output. A failure's message ends with what the program wrote to stderr. */
export async function runProgram(
  file: string,
  args: string[],
  options: Pick<Options, 'cwd' | 'env' | 'timeout'> = {},
): Promise<string> {
  // Loaded late: it takes 20 ms, and most commands find the host running.
  const { execa } = await import('execa');
  const { failed, shortMessage, stdout, stderr } = await execa(file, args, {
    ...options,
    stdin: 'ignore',
    reject: false,
  });
  if (failed) throw new Error(`${shortMessage}\n${stderr}`);
  return stdout;
}
