import { RELEASE } from './builds.ts';

/** The heading of each loop or build that a row can have a value for. */
const LOOPS = {
  now: 'Now',
  twoRoles: '`scribe: critic`',
  released: RELEASE.version,
  bash: 'bash',
  'ralph-tui': 'ralph-tui',
  ralphy: 'Ralphy',
};

const HEADINGS = ['Name', 'Measure', ...Object.values(LOOPS), 'Target', 'Details'];

/**
 * A measure's row as text, by heading. A row has a `label`, this build's `value`, and its `unit` unless it is a count.
 * It may have:
 * - `others`, the values of other loops, by their keys in LOOPS. A text, such as why there is no figure, is shown as it is.
 * - `atMost` or `atLeast`, a target for `value`, or for the loop that `targetFor` names.
 * - `beside`, a list of details.
 */
export function cellsOf({ label, value, unit, others = {}, atMost, atLeast, targetFor = 'now', beside = [] }) {
  const values = { now: value, ...others };
  const cells = { Measure: label, Details: beside.join('; ') };
  for (const [loop, each] of Object.entries(values)) {
    if (!LOOPS[loop]) throw new Error(`There is no column for "${loop}".`);
    cells[LOOPS[loop]] = typeof each === 'string' ? each : figure(each, unit);
  }
  const target = atMost ?? atLeast;
  if (target === undefined) return cells;
  const gap = atMost === undefined ? target - values[targetFor] : values[targetFor] - target;
  const bound = `${atMost === undefined ? '≥' : '≤'}${figure(target, unit)}`;
  const whose = targetFor === 'now' ? '' : ` for ${LOOPS[targetFor]}`;
  const miss = gap <= 0 ? '' : `, **missed** by ${figure(gap, unit === '%' ? 'points' : unit)}`;
  return { ...cells, Target: `${bound}${whose}${miss}` };
}

export function figure(value, unit = '') {
  if (!Number.isFinite(value)) throw new Error(`A figure in "${unit}" came out as ${value}.`);
  const digits = value.toLocaleString('en-US', { maximumFractionDigits: Math.abs(value) < 10 ? 2 : 0 });
  return `${digits}${['%', 'x', ''].includes(unit) ? '' : ' '}${unit}`;
}

/** Markdown with only the columns that are in use. A measure is named in its first row, unless it is the `owner`. */
export function tableOf(rows, owner) {
  const named = rows.map((row, at) => ({ ...row, Name: row.Name === (rows[at - 1]?.Name ?? owner) ? '' : row.Name }));
  const headings = HEADINGS.filter((heading) => named.some((row) => row[heading]));
  const cells = named.map((row) => headings.map((heading) => row[heading] ?? ''));
  return [headings, headings.map(() => '---'), ...cells].map((line) => `|${line.join('|')}|\n`).join('');
}

/** The reverse of `tableOf`. */
export function rowsOf(table, owner) {
  const [headings, , ...lines] = table.split('\n').map((line) => line.split('|').slice(1, -1));
  let name = owner;
  return lines
    .filter((cells) => cells.length > 0)
    .map((cells) => {
      const row = Object.fromEntries(cells.map((cell, at) => [headings[at].trim(), cell.trim()]));
      name = row.Name || name;
      return { ...row, Name: name };
    });
}
