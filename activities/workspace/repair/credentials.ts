import { occurrences, replaceCredentials } from '../../../core/redact.ts';
import { findTokens, type Match } from '../../../core/secrets/shapes.ts';
import { ownLines, type Secret } from '../../../core/secrets/variables.ts';
import { fields, git, gitBytes, tryGit } from '../git/command.ts';
import { decode, encode } from '../git/file-names.ts';
import { listPaths } from '../git/paths.ts';
import { branchRef } from '../git/refs.ts';
import { type Change, diffTrees, editTree, pathsOf, reversed } from '../git/trees.ts';
import { saveChange, savedRefs, saveHistory, saveOutsideRepository } from '../transaction/saved-refs.ts';
import { addNote, type Transaction } from '../transaction/transaction.ts';
import { userOnlyPaths } from '../user-edits/user-only-paths.ts';
import type { Outcome } from './branches.ts';
import type { CheckoutState } from './checkout-state.ts';

const MOST_BYTES = 32 * 2 ** 20;
const PATCH = ['--patch', '--unified=0', '--no-ext-diff', '--no-textconv', '--no-color'];
/** Each costs a search of the repository, and one is enough to send the user to look. */
const MOST_DOUBTFUL = 10;

/**
 * The actor's work without the environment's credentials. If its own commits hold one, only their changes stay.
 * A value that may be honest text, such as a weak password or a token in a fixture, stays and is reported.
 */
export async function withoutCredentials(
  tx: Transaction,
  { userTookOver, turn }: CheckoutState,
  start: string,
  outcome: Outcome,
): Promise<Outcome> {
  const { dir, ledger, checkout } = tx;
  const [inFiles, inCommits] = await Promise.all([
    start === outcome.tree ? '' : addedLines(dir, ['diff-tree', '-r', ...PATCH, start, outcome.tree]),
    addedByCommits(tx, outcome.commit),
  ]);
  const added = `${inFiles}\n${inCommits}`;
  const [leaked, doubtful] = await Promise.all([
    newToRepository(tx, credentialsIn(added, checkout.secrets)),
    newToRepository(tx, doubtfulIn(added, checkout.secrets)),
  ]);
  const committed = credentialsIn(inCommits, leaked);
  // The user has built on the actor's commits, so they cannot be taken off the branch.
  const staying = userTookOver ? [...committed, ...doubtful] : doubtful;
  if (staying.length > 0) {
    const text = `The actor committed ${valuesOf(tx, staying)}. If it is a secret, revoke it: it stays in the branch's history.`;
    addNote(tx, 'secret', text);
  }
  const removed = leaked.filter((secret) => !staying.includes(secret));
  if (removed.length === 0) return outcome;
  const tree = await takeOut(tx, outcome.tree, removed);
  if (committed.length === 0 || userTookOver) return { commit: outcome.commit, tree };
  await dropRefsTo(tx, outcome.commit, committed, Object.keys(turn.refs.branches).map(branchRef));
  return { commit: ledger.head, tree };
}

/** The actor's own branches and tags would keep its commits pushable. The user's branches are only reported. */
async function dropRefsTo(tx: Transaction, tip: string, credentials: Secret[], usersRefs: string[]): Promise<void> {
  const { dir, ledger, plan } = tx;
  const within = [`--merged=${tip}`, `--no-merged=${ledger.head}`, 'refs/heads', 'refs/tags'];
  for (const ref of fields(await git(dir, ['for-each-ref', '--format=%(refname)', ...within]), '\n')) {
    if (ref === branchRef(ledger.branch)) continue;
    const held = credentialsIn(await addedByCommits(tx, ref), credentials);
    if (held.length === 0) continue;
    const text = `The actor committed ${valuesOf(tx, held)} on ${ref}.`;
    if (usersRefs.includes(ref)) addNote(tx, 'secret', `${text} It is your branch, so move it back before you push.`);
    else {
      addNote(tx, 'repaired', `${text} That ref was its own, and was deleted.`, saveHistory(tx, tip));
      plan.refs[ref] = '0'.repeat(tip.length);
    }
  }
}

/** Whatever a turn's end sets aside may hold a credential too: commits, a stash, the output of a check. */
export async function keepCredentialsOutOfRefs(tx: Transaction): Promise<void> {
  const { secrets } = tx.checkout;
  if (!secrets.some(({ sure }) => sure)) return;
  for (const [ref, commit] of savedRefs(tx)) {
    const held = await newToRepository(tx, credentialsIn(await addedByCommits(tx, commit), secrets));
    if (held.length > 0) await saveOutsideRepository(tx, ref, commit);
  }
}

/** For a repository that the loop rewrites nothing in, such as a submodule. */
export async function addsCredential(dir: string, from: string, to: string, secrets: Secret[]): Promise<boolean> {
  return credentialsIn(await addedLines(dir, ['diff-tree', '-r', ...PATCH, from, to]), secrets).length > 0;
}

async function takeOut(tx: Transaction, tree: string, credentials: Secret[]): Promise<string> {
  const { dir, ledger } = tx;
  const holders = new Set(await filesHolding(dir, tree, credentials));
  const changes = (await diffTrees(dir, ledger.tree, tree)).filter(({ path }) => holders.has(path));
  const mends: Change[] = [];
  for (const change of changes) mends.push(await mend(tx, change, credentials));
  const clean = await editTree(dir, tree, mends);

  const rewritten = mends.filter(({ after }) => after);
  const original = await editTree(dir, clean, reversed(rewritten));
  const restore = original === clean ? null : await saveChange(tx, 'credential', { without: clean, with: original });
  const where = changes.length > 0 ? listPaths(pathsOf(changes)) : 'a commit';
  const text = `The actor wrote ${valuesOf(tx, credentials)} into ${where}. It was taken out; read it from the environment.`;
  addNote(tx, 'left_out', text, restore);
  return clean;
}

/** A private file of the user's is not rewritten: it leaves the tree, and stays on disk. */
async function mend(tx: Transaction, { path, before, after }: Change, credentials: Secret[]): Promise<Change> {
  const { dir, ledger } = tx;
  if (!after || (!before && userOnlyPaths(tx)(path))) {
    ledger.spared = [...ledger.spared, path];
    return { path, before: after, after: null };
  }
  const text = decode((await gitBytes(dir, ['cat-file', 'blob', after.id])).stdout);
  const id = await git(dir, ['hash-object', '-w', '--stdin'], { input: encode(replaceCredentials(text, credentials)) });
  return { path, before: after, after: { ...after, id } };
}

function credentialsIn(text: string, secrets: Secret[]): Secret[] {
  return secrets.filter(({ sure, value }) => sure && text.includes(value));
}

/** Weak passwords that are given as a value, and tokens that are not the environment's. */
function doubtfulIn(text: string, secrets: Secret[]): Secret[] {
  const isValue = ({ start, end }: Match): boolean =>
    /[=:] ?["']?$/.test(text.slice(Math.max(0, start - 3), start)) && !/[\w.(-]/.test(text.charAt(end));
  const passwords = secrets.filter((secret) => !secret.sure && occurrences(text, secret).some(isValue));
  const tokens = findTokens(text)
    .map(({ name, start, end }) => ({ name, value: ownLines(text.slice(start, end))[0] ?? '', sure: false }))
    .filter(({ value }) => !secrets.some((secret) => value.includes(secret.value) && secret.sure));
  return [...passwords, ...tokens].slice(0, MOST_DOUBTFUL);
}

/** One that the repository holds already, such as a test key, is no secret from it. */
async function newToRepository({ dir, before }: Transaction, secrets: Secret[]): Promise<Secret[]> {
  const fresh: Secret[] = [];
  for (const secret of secrets) if ((await filesHolding(dir, before.tree, [secret])).length === 0) fresh.push(secret);
  return fresh;
}

function valuesOf({ checkout }: Transaction, secrets: Secret[]): string {
  const names = secrets.map((secret) => `${checkout.secrets.includes(secret) ? 'the value of' : 'a'} ${secret.name}`);
  return [...new Set(names)].join(' and ');
}

/** What the commits since the turn began add, to files or in their messages. */
async function addedByCommits({ dir, before }: Transaction, tip: string): Promise<string> {
  if (tip === before.head) return '';
  return addedLines(dir, ['log', '-m', ...PATCH, '--format=%w(0,1,1)%B', `${before.head}..${tip}`, '--']);
}

async function addedLines(dir: string, args: string[]): Promise<string> {
  const { stdout } = await gitBytes(dir, args, { maxBytes: MOST_BYTES });
  return stdout.toString().replace(/^(?:[-@][^\n]*|\+)/gm, '');
}

/** The values go by pipe, since any user of the machine can read a process's arguments. */
async function filesHolding(dir: string, tree: string, secrets: Secret[]): Promise<string[]> {
  const input = secrets.map(({ value }) => `${value}\n`).join('');
  const found = await tryGit(dir, ['grep', '--no-color', '-I', '-l', '-z', '-F', '-f', '-', tree], { input });
  return fields(found).map((name) => name.slice(`${tree}:`.length));
}
