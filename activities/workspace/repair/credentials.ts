import { type Secret, withNames } from '../../../core/redact.ts';
import { fields, git, gitBytes, tryGit } from '../git/command.ts';
import { decode, encode } from '../git/file-names.ts';
import { listPaths } from '../git/paths.ts';
import { type Change, diffTrees, editTree, pathsOf } from '../git/trees.ts';
import type { Span } from '../transaction/ledger-schema.ts';
import { addNote, type Transaction } from '../transaction/transaction.ts';
import { userOnlyPaths } from '../user-edits/user-only-paths.ts';
import type { Outcome } from './branches.ts';

const MOST_BYTES = 32 * 2 ** 20;
const PATCH = ['--patch', '--unified=0', '--no-ext-diff', '--no-textconv', '--no-color'];

/** The actor's work without the credentials that it wrote. If its own commits hold one, only their changes stay. */
export async function withoutCredentials(tx: Transaction, start: string, outcome: Outcome): Promise<Outcome> {
  const { dir, ledger, checkout } = tx;
  const [inFiles, inCommits] = await Promise.all([
    start === outcome.tree
      ? []
      : addedBy(dir, ['diff-tree', '-r', ...PATCH, start, outcome.tree], checkout.credentials),
    secretsCommitted(dir, { from: ledger.head, to: outcome.commit }, checkout.credentials),
  ]);
  const leaked: Secret[] = [];
  // One that the repository holds already, such as a test key, is no secret from it.
  for (const secret of new Set([...inFiles, ...inCommits])) {
    if ((await filesHolding(dir, ledger.tree, [secret])).length === 0) leaked.push(secret);
  }
  if (leaked.length === 0) return outcome;

  const holders = new Set(await filesHolding(dir, outcome.tree, leaked));
  const changes = (await diffTrees(dir, ledger.tree, outcome.tree)).filter(({ path }) => holders.has(path));
  const mends: Change[] = [];
  for (const change of changes) mends.push(await mend(tx, change, leaked));
  const names = leaked.map(([name]) => name).join(' and ');
  const where = changes.length > 0 ? listPaths(pathsOf(changes)) : 'a commit';
  const text = `The actor wrote the value of ${names} into ${where}. It was taken out; read it from the environment.`;
  addNote(tx, 'left_out', text);
  const commit = inCommits.some((secret) => leaked.includes(secret)) ? ledger.head : outcome.commit;
  return { commit, tree: await editTree(dir, outcome.tree, mends) };
}

/** Those of the secrets that these commits add, to a file or in a message. */
export async function secretsCommitted(dir: string, { from, to }: Span, secrets: Secret[]): Promise<Secret[]> {
  return from === to ? [] : addedBy(dir, ['log', ...PATCH, '--format=%w(0,1,1)%B', `${from}..${to}`, '--'], secrets);
}

async function addedBy(dir: string, args: string[], secrets: Secret[]): Promise<Secret[]> {
  if (secrets.length === 0) return [];
  const { stdout } = await gitBytes(dir, args, { maxBytes: MOST_BYTES });
  const added = stdout.toString().replace(/^[-@].*/gm, '');
  return secrets.filter(([, value]) => added.includes(value));
}

/** The values go by pipe, since any user of the machine can read a process's arguments. */
async function filesHolding(dir: string, tree: string, secrets: Secret[]): Promise<string[]> {
  const input = secrets.map(([, value]) => `${value}\n`).join('');
  const found = await tryGit(dir, ['grep', '--no-color', '-I', '-l', '-z', '-F', '-f', '-', tree], { input });
  return fields(found).map((name) => name.slice(`${tree}:`.length));
}

/** A private file of the user's is not rewritten: it leaves the tree, and stays on disk. */
async function mend(tx: Transaction, { path, before, after }: Change, secrets: Secret[]): Promise<Change> {
  const { dir, ledger } = tx;
  if (!after || (!before && userOnlyPaths(tx)(path))) {
    ledger.spared = [...ledger.spared, path];
    return { path, before: after, after: null };
  }
  const text = decode((await gitBytes(dir, ['cat-file', 'blob', after.id])).stdout);
  const id = await git(dir, ['hash-object', '-w', '--stdin'], { input: encode(withNames(text, secrets)) });
  return { path, before: after, after: { ...after, id } };
}
