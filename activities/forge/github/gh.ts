import { tmpdir } from 'node:os';
import { execa } from 'execa';
import type { Environment } from '../../store/environment.ts';

export interface GhResult {
  /** `null` when it is not installed. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** Of a longer output, the first and the last part are kept: the headers, and the end of a log. */
const HEAD_BYTES = 64 * 1024;
const TAIL_BYTES = 32 * 1024 * 1024;

/** Whatever the user's shell has set, the output is plain and nothing asks. */
const PLAIN = {
  ...{ GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', GH_PAGER: 'cat', NO_COLOR: '1' },
  ...{ GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined, GH_DEBUG: undefined, DEBUG: undefined },
};

/** Runs the user's `gh`, with their login. It never prompts, and never hangs. */
export async function gh(
  args: string[],
  { env, input = '', timeout }: { env: Environment; input?: string; timeout: number },
): Promise<GhResult> {
  const child = execa('gh', args, {
    ...{ env: { ...env, ...PLAIN }, extendEnv: false, cwd: tmpdir(), input, timeout },
    ...{ detached: true, reject: false, buffer: { stdout: false } },
  });
  const head: Buffer[] = [];
  const tail: Buffer[] = [];
  let [headSize, tailSize] = [0, 0];
  child.stdout?.on('data', (chunk: Buffer) => {
    if (headSize < HEAD_BYTES) {
      head.push(chunk);
      headSize += chunk.length;
      return;
    }
    tail.push(chunk);
    tailSize += chunk.length;
    while (tailSize > TAIL_BYTES) tailSize -= tail.shift()?.length ?? 0;
  });
  const { exitCode = 1, stderr = '', code, timedOut } = await child;
  return {
    exitCode: code === 'ENOENT' ? null : exitCode,
    stdout: Buffer.concat([...head, ...tail]).toString(),
    stderr: timedOut ? 'it did not answer in time' : stderr,
  };
}
