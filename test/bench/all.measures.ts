import { readFileSync, writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { afterAll, inject, test } from 'vitest';
import { conditions } from './conditions.ts';
import { withResults } from './results.ts';
import { cellsOf, HEADINGS, tableOf } from './table.ts';

const PAGE = new URL('../../docs/benchmarks.md', import.meta.url);

const { names, quick, write } = inject('bench');
const loadBefore = loadavg()[0];
const startedAt = Date.now();
const rows = [];

for (const name of names) {
  test(name, async () => {
    const began = Date.now();
    const { measure } = await import(`./measures/${name}.ts`);
    rows.push(...(await measure({ quick })).map((row) => [name, ...cellsOf(row)]));
    console.error(`${name} took ${Math.round((Date.now() - began) / 1000)} s`);
  });
}

afterAll(async () => {
  const setting = await conditions(loadBefore);
  const caveat = quick ? '\nThese are --quick sizes, which prove the measures and not the targets.' : '';
  console.log(`\n${tableOf([HEADINGS, ...rows])}\n\n${setting}${caveat}\n`);
  if (write) writeFileSync(PAGE, withResults(readFileSync(PAGE, 'utf8'), { rows, setting, startedAt }));
});
