import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { adapterFor, HARNESS_NAMES } from '../../activities/agents/harness/registry.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import { findRoot } from '../../activities/workspace/branch/inspect-repository.ts';
import { UsageError } from '../../core/errors.ts';
import { commandLine } from '../../core/shell.ts';
import { excludeFromGit, trackedAmong } from '../skills/exclude.ts';
import { type Installed, installSkill, SKILLS } from '../skills/skills.ts';
import { say, warn } from '../terminal/output.ts';

const SENTENCES: Record<Installed, (file: string) => string> = {
  written: (file) => `Wrote ${file}`,
  updated: (file) => `Updated ${file}`,
  current: (file) => `Kept ${file}, which is up to date`,
  edited: (file) => `Kept ${file}, which you have edited. For this version, delete it and install again.`,
};

export async function installSkills({ user }: { user?: boolean }): Promise<void> {
  const root = user ? homedir() : await findRoot(process.cwd());
  if (!root) throw new UsageError('This is not a git repository. Go to your project, or install for all with --user.');
  const folders = HARNESS_NAMES.flatMap((name) => adapterFor(name).skillFolders ?? []).map((each) =>
    user ? resolve(each.user(ownEnvironment())) : join(root, each.project),
  );
  const results = [...new Set(folders)].flatMap((folder) =>
    SKILLS.map((skill) => {
      const file = join(folder, skill.name, 'SKILL.md');
      const result = installSkill(skill, file);
      say(SENTENCES[result](user ? file : relative(root, file)));
      return { file, result };
    }),
  );
  if (user) return;

  if (
    excludeFromGit(
      root,
      results.map(({ file }) => dirname(file)),
    )
  )
    say('They are listed in .git/info/exclude, so the tree stays clean. To share them, commit them with "git add -f".');
  const rewritten = results.filter(({ result }) => result === 'updated').map(({ file }) => file);
  const tracked = await trackedAmong(root, rewritten);
  if (tracked.length > 0)
    warn(
      `A run needs a clean tree, so commit the update: ${commandLine('git', 'commit', '-m', 'Update the skills', ...tracked)}`,
    );
}
