import picomatch from 'picomatch';
import { digest } from '../disk/digest.ts';
import type { Checkout } from './checkout.ts';
import { fields, git, literal } from './command.ts';
import { bookkeepingIn, plainGlob, within } from './paths.ts';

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

  const top = (await list(commit)).filter(isProduct);
  const mixed = top.filter(isMixed).map(pathOf);
  const inner = mixed.length > 0 ? await list('-r', commit, '--', ...mixed.map(literal)) : [];
  return digest([...top.filter((line) => !isMixed(line)), ...inner.filter(isProduct)].join('\0'), 12);
}
