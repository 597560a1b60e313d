import { type SimpleGit, simpleGit } from 'simple-git';
import { gitEnvironment, SETTINGS } from './command.ts';

/** simple-git with the same settings as `git()`. It adds 50 ms to a silent command, so not for what each turn runs. */
export function porcelain(dir: string): SimpleGit {
  const env = gitEnvironment();
  return simpleGit({
    baseDir: dir,
    config: SETTINGS,
    // The environment is filtered already, and every setting is ours or the user's own.
    allowEnvironment: Object.keys(env),
    allowConfig: ['*'],
    // By default, a git that fails without a word or is killed counts as a success.
    errors: (error, { exitCode, stdErr }) =>
      exitCode === 0
        ? error
        : Buffer.from(`git failed in ${dir}: ${Buffer.concat(stdErr).toString().trim() || (error ?? 'no message')}`),
  }).env(env);
}
