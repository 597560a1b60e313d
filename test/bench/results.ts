import { MEASURES } from './names.mjs';
import { rowsOf, tableOf } from './table.ts';

const NAMES = Object.keys(MEASURES);

/** The rows of each of the page's tables, without their details. */
export function tablesOf(rows) {
  const tables = {};
  for (const { Details, ...row } of rows) {
    const table = MEASURES[row.Name].table ?? 'costs';
    tables[table] = [...(tables[table] ?? []), row];
  }
  return Object.entries(tables);
}

export const detailsOf = (rows) =>
  rows.filter(({ Details }) => Details).map(({ Name, Measure, Details }) => ({ Name, Measure, Details }));

/** docs/benchmarks.md with these rows in its tables. A measure that was not run keeps its rows and its setting. */
export function withResults(page, rows, setting) {
  const ran = namesIn(rows);
  const written = tablesOf(rows).reduce((text, [table, fresh]) => withRows(text, table, fresh, ran), page);
  return withSetting(written, ran, setting);
}

/** The same for the details in test/bench/README.md. */
export function withDetails(page, rows, setting) {
  const ran = namesIn(rows);
  return withSetting(withRows(page, 'details', detailsOf(rows), ran), ran, setting);
}

const namesIn = (rows) => NAMES.filter((name) => rows.some(({ Name }) => Name === name));

function withRows(page, table, fresh, ran) {
  return withBlock(page, table, (text) => {
    const rows = [...rowsOf(text, table).filter(({ Name }) => !ran.includes(Name)), ...fresh];
    return tableOf(
      NAMES.flatMap((name) => rows.filter(({ Name }) => Name === name)),
      table,
    );
  });
}

/** Each measure is listed once, after the setting of its present figures. */
function withSetting(page, ran, setting) {
  return withBlock(page, 'settings', (text) => {
    const settings = {};
    for (const [, earlier, names] of text.matchAll(/^- (.*): (.*)\.$/gm))
      for (const name of names.split(', ')) settings[name] = earlier;
    for (const name of ran) settings[name] = setting;
    const line = (each) => `- ${each}: ${NAMES.filter((name) => settings[name] === each).join(', ')}.\n`;
    return [...new Set(Object.values(settings))].sort().map(line).join('');
  });
}

/** Rewrites the table or list that directly follows the line `<!--name-->`. */
function withBlock(page, name, rewrite) {
  const block = new RegExp(`(?<=^<!--${name}-->\\n)(?:[|-].*\\n)*`, 'm');
  if (!block.test(page)) throw new Error(`The page needs the line <!--${name}-->.`);
  return page.replace(block, rewrite);
}
