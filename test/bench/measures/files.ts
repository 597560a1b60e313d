import { scratchHome } from '../../support/host.ts';
import { timeIterations } from '../iterations.ts';
import { makeSite } from '../site.ts';
import { figure } from '../table.ts';

export async function measure({ quick }) {
  const size = quick ? 1000 : 30_000;
  const files = Array.from({ length: size }, (_, at) => [
    `packages/p${at % 50}/part${Math.floor(at / 50) % 30}/file${at}.js`,
    `export const value = ${at};\n`.repeat(20),
  ]);
  const home = scratchHome();
  const { row } = await timeIterations(makeSite(Object.fromEntries(files)), home, { count: quick ? 2 : 7 });
  return [{ ...row, label: `Overhead of an iteration, ${figure(size, 'files')}`, atMost: 1500 }];
}
