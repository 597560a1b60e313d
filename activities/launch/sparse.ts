import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { UsageError } from '../../core/errors.ts';
import { commandLine } from '../../core/shell.ts';
import { fields, literal, tryGit } from '../workspace/git/command.ts';
import { OWN_FOLDER, within } from '../workspace/git/paths.ts';

/** A config, a charter or a memory that a sparse checkout leaves off the disk would be taken for none. */
export async function refuseSparse(root: string, charterPath: string = OWN_FOLDER): Promise<void> {
  const listing = await tryGit(root, ['ls-files', '-z', '-t', '--', OWN_FOLDER, literal(charterPath)]).catch(
    () => null,
  );
  const skipped = fields(listing).flatMap((line) => (line.startsWith('S ') ? line.slice(2) : []));
  const missing = skipped.find((path) => !existsSync(join(root, path)));
  if (!missing) return;
  const folder = within(missing, OWN_FOLDER) ? OWN_FOLDER : posix.dirname(missing);
  const remedy = commandLine('git', 'sparse-checkout', 'add', folder === '.' ? `/${missing}` : folder);
  throw new UsageError(
    `${missing} is committed, but this sparse checkout leaves it out. In ${root}, bring it in with \`${remedy}\`.`,
  );
}
