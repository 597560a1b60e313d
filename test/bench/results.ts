import { MEASURES } from './names.mjs';
import { HEADINGS, tableOf } from './table.ts';

const SECTION = /(?<=<!-- results -->\n)[\s\S]*?(?=<!-- end of results -->)/;

/** The page with these rows in its results. A measure that was not run keeps its rows, and the setting they had. */
export function withResults(page, { rows, setting, startedAt }) {
  const lines = SECTION.exec(page)?.[0].split('\n');
  if (!lines) throw new Error('The page needs the lines <!-- results --> and <!-- end of results -->.');
  const when = new Date(startedAt).toISOString().slice(0, 19).replace('T', ' ');
  const kept = lines
    .filter((line) => line.startsWith('|'))
    .slice(2)
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    )
    .filter(([, name]) => !rows.some(([measured]) => measured === name));
  const all = [...kept, ...rows.map((row) => [when, ...row])];
  const sorted = Object.keys(MEASURES).flatMap((name) => all.filter((row) => row[1] === name));
  const settings = [...lines, `- ${when}: ${setting}`].filter((line) =>
    all.some(([at]) => line.startsWith(`- ${at}:`)),
  );
  return page.replace(
    SECTION,
    () => `\n${tableOf([['Measured (UTC)', ...HEADINGS], ...sorted])}\n\n${settings.join('\n')}\n\n`,
  );
}
