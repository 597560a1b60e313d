import { fields, git, gitBytes, literal } from '../git/command.ts';
import { type Change, parseChange } from '../git/trees.ts';
import type { Span } from '../transaction/ledger-schema.ts';

export interface FileStat extends Change {
  insertions: number;
  deletions: number;
}

interface PatchOptions {
  paths: string[];
  maxBytes: number;
  context: number;
  findRenames?: boolean;
  /** For a submodule that has moved, show the changes to its files. */
  insideSubmodules?: boolean;
}

export const DIFF = ['diff-tree', '-r', '--no-ext-diff', '--no-textconv', '--no-color', '--ignore-submodules=none'];

export async function readStats(dir: string, from: string, to: string, pathspecs: string[] = []): Promise<FileStat[]> {
  const args = [...DIFF, '-z', '--no-renames', '--raw', '--numstat', '--end-of-options', from, to, '--', ...pathspecs];
  const parts = fields(await git(dir, args));
  // Each file has a header and a path in the raw part, then a line in the counts that follow.
  const count = parts.length / 3;
  return parts.slice(count * 2).map((line, at) => {
    const [insertions = 0, deletions = 0] = line.split('\t', 2).map((number) => Number(number) || 0);
    return { ...parseChange(parts[at * 2] ?? '', parts[at * 2 + 1] ?? ''), insertions, deletions };
  });
}

/** The patch of these paths, read no further than `maxBytes`. */
export async function readPatch(
  dir: string,
  span: Span,
  options: PatchOptions,
): Promise<{ text: string; cut: boolean }> {
  const { paths, maxBytes, context, findRenames, insideSubmodules } = options;
  if (paths.length === 0) return { text: '', cut: false };
  const flags = ['--patch', `--unified=${context}`, findRenames ? '--find-renames' : '--no-renames'];
  if (insideSubmodules) flags.push('--submodule=diff');
  const args = [...DIFF, ...flags, '--end-of-options', span.from, span.to, '--', ...paths.map(literal)];
  const { stdout, cut } = await gitBytes(dir, args, { maxBytes });
  return { text: stdout.toString(), cut };
}

/** A patch's part for each file. */
export function splitPatch(patch: string): string[] {
  return patch.split(/(?<=\n)(?=diff --git )/).filter(Boolean);
}
