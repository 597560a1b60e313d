export const HEADINGS = ['Name', 'Measure', 'Median', 'Target', 'Result', 'Beside it'];

/** A row is `{ label, value, unit }`, with a target in `atMost` or `atLeast` and peers or details in `beside`. */
export function cellsOf({ label, value, unit, atMost, atLeast, beside = [] }) {
  const target = atMost ?? atLeast;
  if (target === undefined) return [label, figure(value, unit), '', '', beside.join('; ')];
  const margin = atMost === undefined ? value - target : target - value;
  const gap = figure(Math.abs(margin), unit === '%' ? 'points' : unit);
  const bound = `${atMost === undefined ? 'at least' : 'at most'} ${figure(target, unit)}`;
  return [
    label,
    figure(value, unit),
    bound,
    margin >= 0 ? `met, ${gap} to spare` : `MISSED by ${gap}`,
    beside.join('; '),
  ];
}

export function figure(value, unit) {
  if (!Number.isFinite(value)) throw new Error(`A figure in ${unit} came out as ${value}.`);
  const digits = value.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 2 : 0 });
  return `${digits}${['%', 'x'].includes(unit) ? '' : ' '}${unit}`;
}

/** Markdown that also lines up in a terminal. The last column is long, so it is not padded. */
export function tableOf([headings, ...rows]) {
  const last = headings.length - 1;
  const widths = headings.map((text, at) =>
    Math.max(text.length, ...rows.map((row) => (at < last ? row[at].length : 0))),
  );
  const line = (cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`;
  return [headings, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}
