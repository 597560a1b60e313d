import picomatch from 'picomatch';
import { digest } from '../../store/digest.ts';
import type { Checkout } from '../git/checkout.ts';
import { fields, git, literal } from '../git/command.ts';
import { bookkeepingIn, globRules, plainGlob, within } from '../git/paths.ts';
import { pathsOf, sameVersion } from '../git/trees.ts';
import type { Span } from '../transaction/ledger-schema.ts';
import { readChangedFiles } from './changed-files.ts';
import { type FileStat, readPatch, readStats } from './patch.ts';

const MAX_FILES = 200;
const MAX_PATCH_BYTES = 2 ** 21;

/** An iteration's own changes: the actor's commits and the loop's commits of its work, never the user's. */
export interface Work {
  /** The last of those commits; `null` when together they change nothing. */
  commit: string | null;
  /** The commit before the first. */
  from: string;
  /** At most 200. */
  files: string[];
  fileCount: number;
  insertions: number;
  deletions: number;
  /** Something outside the bookkeeping paths changed. */
  product: boolean;
  productTree: string;
  /** The same for the same change to the product, wherever in its files it falls. */
  patchId: string | null;
}

export async function summarize(checkout: Checkout, spans: Span[], head: string): Promise<Work> {
  const [productTree, ...stats] = await Promise.all([
    hashProduct(checkout, head),
    ...spans.map(({ from, to }) => readStats(checkout.dir, from, to)),
  ]);
  const files = netOf(stats.flat());
  const isBookkeeping = bookkeepingIn(checkout);
  const product = files.filter(({ path }) => !isBookkeeping(path));
  // A rename would otherwise count all its lines twice.
  const mayRename = files.some(({ before }) => !before) && files.some(({ after }) => !after);
  const counted = mayRename
    ? (await Promise.all(spans.map((span) => readChangedFiles(checkout.dir, span)))).flat()
    : files;
  return {
    commit: files.length > 0 ? (spans.at(-1)?.to ?? null) : null,
    from: spans[0]?.from ?? head,
    files: pathsOf(files.slice(0, MAX_FILES)),
    fileCount: files.length,
    insertions: counted.reduce((sum, file) => sum + file.insertions, 0),
    deletions: counted.reduce((sum, file) => sum + file.deletions, 0),
    product: product.length > 0,
    productTree,
    patchId: product.length > 0 ? await hashPatch(checkout.dir, spans, product) : null,
  };
}

function netOf(stats: FileStat[]): FileStat[] {
  const byPath = new Map<string, FileStat>();
  for (const stat of stats) {
    const { before, insertions, deletions } = byPath.get(stat.path) ?? { ...stat, insertions: 0, deletions: 0 };
    byPath.set(stat.path, {
      ...stat,
      before,
      insertions: insertions + stat.insertions,
      deletions: deletions + stat.deletions,
    });
  }
  return [...byPath.values()].filter(({ before, after }) => !sameVersion(before, after));
}

async function hashPatch(dir: string, spans: Span[], files: FileStat[]): Promise<string> {
  const byContent = (listed: FileStat[]): string => JSON.stringify(listed.map(({ path, after }) => [path, after]));
  if (files.length > MAX_FILES) return digest(byContent(files), 12);
  const options = { paths: pathsOf(files), maxBytes: MAX_PATCH_BYTES, context: 0 };
  const patches = await Promise.all(spans.map((span) => readPatch(dir, span, options)));
  const lines = patches.flatMap(({ text }) => text.match(/^(?:[+-]|diff |new mode).*/gm) ?? []);
  const unseen = patches.some(({ cut }) => cut)
    ? files
    : files.filter((file) => file.insertions + file.deletions === 0);
  return digest(lines.join('\n') + byContent(unseen), 12);
}

/** Hashes a commit's tree without the bookkeeping paths. A folder that can hold none of them is not opened. */
export async function hashProduct(checkout: Checkout, commit: string): Promise<string> {
  const list = async (...args: string[]): Promise<string[]> =>
    fields(await git(checkout.dir, ['ls-tree', '-z', ...args]));
  const pathOf = (line: string): string => line.slice(line.indexOf('\t') + 1);
  const isBookkeeping = bookkeepingIn(checkout);
  const isProduct = (line: string): boolean => !isBookkeeping(pathOf(line));
  const globs = [...checkout.bookkeeping, checkout.charterPath].map(plainGlob).filter((glob) => /\/|\*\*/.test(glob));
  const bases = globs.map((glob) => picomatch.scan(glob).base);
  const isMixed = (line: string): boolean =>
    line.startsWith('040000') && bases.some((base) => base === '' || within(base, pathOf(line)));

  // An exception can make product of a file in a bookkeeping folder.
  const hasExceptions = globRules(checkout.bookkeeping).some(({ negated }) => negated);
  const top = (await list(commit)).filter((line) => isProduct(line) || (hasExceptions && isMixed(line)));
  const mixed = top.filter(isMixed).map(pathOf);
  const inner = mixed.length > 0 ? await list('-r', commit, '--', ...mixed.map(literal)) : [];
  return digest([...top.filter((line) => !isMixed(line)), ...inner.filter(isProduct)].join('\0'), 12);
}
