import { type SimpleGit, simpleGit } from 'simple-git';
import { gitEnvironment, SETTINGS } from './command.ts';

/** simple-git with the same settings as `git()`, for a launch. It adds 50 ms to a silent command, so not for turns. */
export function porcelain(dir: string): SimpleGit {
  return simpleGit({
    baseDir: dir,
    config: SETTINGS,
    // It drops every other GIT_ variable by itself.
    allowEnvironment: Object.keys(gitEnvironment()).filter((name) => name.startsWith('GIT_')),
    allowConfig: [...SETTINGS.map((setting) => setting.replace(/=.*/, '')), 'branch.*'],
  });
}
