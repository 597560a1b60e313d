import { readFileSync, writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { afterAll, inject, test } from 'vitest';
import { conditions } from './conditions.ts';
import { detailsOf, tablesOf, withDetails, withResults } from './results.ts';
import { cellsOf, tableOf } from './table.ts';

const PAGE = new URL('../../docs/benchmarks.md', import.meta.url);
const METHOD = new URL('README.md', import.meta.url);

const { names, quick, write } = inject('bench');
const loadBefore = loadavg()[0];
const rows = [];

for (const name of names) {
  test(name, async () => {
    const began = Date.now();
    const { measure } = await import(`./measures/${name}.ts`);
    rows.push(...(await measure({ quick })).map((row) => ({ Name: name, ...cellsOf(row) })));
    console.error(`${name} took ${Math.round((Date.now() - began) / 1000)} s`);
  });
}

afterAll(async () => {
  const { brief, full } = await conditions(loadBefore);
  for (const [table, shown] of tablesOf(rows)) console.log(`\n${table}\n${aligned(tableOf(shown, table))}`);
  for (const { Measure, Details } of detailsOf(rows)) console.log(`${Measure}: ${Details}`);
  console.log(`\n${full}.${quick ? '\nThese are --quick sizes, which prove the measures and not the targets.' : ''}\n`);
  if (!write) return;
  writeFileSync(PAGE, withResults(readFileSync(PAGE, 'utf8'), rows, brief));
  writeFileSync(METHOD, withDetails(readFileSync(METHOD, 'utf8'), rows, full));
});

/** A Markdown table, lined up for a terminal. */
function aligned(table) {
  const lines = table.split('\n').map((line) => line.split('|').slice(1, -1));
  const width = (at) => Math.max(...lines.map((cells) => cells[at]?.length ?? 0));
  return lines.map((cells) => cells.map((cell, at) => cell.padEnd(width(at))).join('  ')).join('\n');
}
