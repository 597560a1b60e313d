import { execa } from 'execa';
import { redact } from '../../core/redact.ts';
import { secretsIn } from '../../core/secrets/variables.ts';
import { ownEnvironment } from '../store/environment.ts';
import { gitEnvironment, SETTINGS } from '../workspace/git/command.ts';

/** Even after `insteadOf` rewriting, no transport that runs a command is allowed. */
const PROTOCOLS = 'https:http:ssh:git:file';

/** `problem` is `null` on success, and is safe to share. */
interface Answer {
  stdout: string;
  problem: string | null;
}

/** Runs a git command that talks to a remote, with the logins of `env`, by default this worker's own. It never prompts, and never hangs. */
export async function remoteGit(
  dir: string,
  args: string[],
  timeout: number,
  signal?: AbortSignal,
  env = process.env,
): Promise<Answer> {
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  const { GIT_ASKPASS } = env;
  const running = execa('git', ['-C', dir, ...settings, ...args], {
    env: { ...gitEnvironment(env), GIT_ASKPASS, GIT_ALLOW_PROTOCOL: PROTOCOLS },
    extendEnv: false,
    stdin: 'ignore',
    // With no terminal, ssh cannot ask for a passphrase either. simple-git cannot detach, hence execa.
    detached: true,
    reject: false,
    timeout,
    cancelSignal: signal,
  });
  // Git's ssh or http helper would outlive it, and hold its output open for as long as the remote is silent.
  running.once('exit', (_code, endedBy) => endedBy && running.pid && endGroup(running.pid));
  const { stdout, stderr, failed, timedOut } = await running;
  const cause = timedOut ? 'the remote did not answer in time.' : redact(stderr ?? '', secretsIn(ownEnvironment()));
  return { stdout: stdout ?? '', problem: failed ? `git ${args[0]} failed: ${cause}` : null };
}

export function endGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // Nothing is left of it.
  }
}
