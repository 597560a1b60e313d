import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

/** Every release from which a user may upgrade. Add a row with each release. */
export const RELEASES = [{ version: '0.1.0', commit: '8438dc6f625f12a17038163378925277252372d0' }];

const REPOSITORY = join(import.meta.dirname, '../..');
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'ouroboros', 'releases');

export const releasedFile = ({ commit }, path) => join(CACHE, commit, path);
export const releasedCli = (release) => releasedFile(release, 'dist/ouroboros.js');

/** Builds a release from git history with its own lock file, unless the cache has it. */
export async function buildRelease({ version, commit }) {
  const folder = join(CACHE, commit);
  if (existsSync(folder)) return;
  if ((await execa('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: REPOSITORY, reject: false })).failed) {
    throw new Error(
      `The upgrade tests build release ${version} from commit ${commit}, which this checkout does not have. ` +
        'In a shallow clone, run "git fetch --unshallow".',
    );
  }

  console.log(`Building release ${version} in ${folder}.`);
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(join(CACHE, 'draft-'));
  try {
    await execa('git', ['archive', '--output', join(draft, 'source.tar'), commit], { cwd: REPOSITORY });
    const inDraft = execa({ cwd: draft });
    await inDraft`tar -xf source.tar`;
    await inDraft`npm ci --include=dev --include=optional --ignore-scripts --no-audit --no-fund`;
    await inDraft`npm run build`;
    // A host gives way only to a build with another id, and a checkout that is at the release would have the same.
    writeFileSync(join(draft, 'dist/build.json'), JSON.stringify({ id: commit.slice(0, 16), version }));
    renameSync(draft, folder);
  } catch (error) {
    // Another checkout's tests may have finished the same build first.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
