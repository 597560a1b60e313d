import { digest } from '../disk/digest.ts';
import type { Checkout } from './checkout.ts';
import { type FileStat, readPatch, readStats } from './diff.ts';
import type { Span } from './ledger.ts';
import { bookkeepingIn } from './paths.ts';
import { hashProduct } from './product.ts';
import { pathsOf, sameVersion } from './trees.ts';

const MAX_FILES = 200;
const MAX_PATCH_BYTES = 2 ** 21;

/** An iteration's own changes: the actor's commits and the loop's commits of its work, never a person's. */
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
  return {
    commit: files.length > 0 ? (spans.at(-1)?.to ?? null) : null,
    from: spans[0]?.from ?? head,
    files: pathsOf(files.slice(0, MAX_FILES)),
    fileCount: files.length,
    insertions: files.reduce((sum, file) => sum + file.insertions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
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
