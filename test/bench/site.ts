import { delimiter, dirname, join } from 'node:path';
import { makeRepository, scratchFolder, writeFiles } from '../support/scratch.ts';

/** A repository for one loop, and an environment with nothing of the user's in it but `PATH`. */
export function makeSite(files = {}) {
  const folder = scratchFolder();
  const root = makeRepository(join(folder, 'project'), { 'README.md': 'A project.\n', ...files });
  writeFiles(folder, { 'home/.gitconfig': '[user]\nname = User\nemail = user@example.com\n', 'tmp/.keep': '' });
  const env = {
    PATH: [join(folder, 'bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: join(folder, 'home'),
    TMPDIR: join(folder, 'tmp'),
    GIT_CONFIG_NOSYSTEM: '1',
    DO_NOT_TRACK: '1',
    NO_COLOR: '1',
  };
  return { folder, root, env };
}
