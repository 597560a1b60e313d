/** The number that a metric's command printed, or why there is none that can be trusted. */
export type NumberRead = { value: number } | { problem: string };

const SCANNED = 20_000;
/** Digits and whatever joins them to more digits, so that no part of `1:02.5` or `7/10` passes for the whole. */
const NUMERAL = /(?<![\w.])[-+−]?\.?\d+(?:(?:[.,:/_'’\u00a0\u2009\u202f-]|[eE][-+−]?|[hmx])\d+)*/g;
const PLAIN = /^[-+]?(\d+(\.\d+)?|\.\d+)(e[-+]?\d+)?$/i;
const GROUPED = /^[-+]?[1-9]\d{0,2}(?:(,\d{2})*(,\d{3})+|([_'’\u00a0\u2009\u202f]\d{3})+)(\.\d+)?$/;
const UNCERTAINTY = /(?<=\d[^\d\n]{0,12})(±|\+\/-)\s*[\d.]+/g;
/** After the digits: a multiplier such as `12k`, or the rest of `0xFF`. */
const SUFFIX = /^([kKMGB]\b|x[\da-fA-F])/;
const ERROR_FIELD = /\b(err|warn|fail|exception)\w*\W+\w+/gi;
const NOT_A_NUMBER = /\b(NaN|[+-]?inf(inity)?|undefined|null|n\/a)\b|∞|[:=]\s*None\b/i;
const EMPTY_FIELD = /^[^\n]*[:=] *([nµum]?s|%)? *\s*$/;

const ADVICE = 'Print a plain number last, or say where it is with metric.pattern.';

/** The last number in the output, or with a `pattern`, the first group of its last match. */
export function readNumber(output: string, pattern: string | null): NumberRead {
  if (pattern === null) return lastNumber(output.slice(-SCANNED).replace(UNCERTAINTY, ''));
  const match = [...output.matchAll(new RegExp(pattern, 'gm'))].at(-1);
  if (!match) return { problem: `It printed nothing that matches metric.pattern, ${pattern}` };
  const written = match[1]?.trim() ?? '';
  const value = parseNumeral(written.replace(/(?<=\d) (?=\d)/g, '_'));
  return value === null ? { problem: 'What the first group of metric.pattern matched is no number.' } : { value };
}

function lastNumber(output: string): NumberRead {
  const match = [...output.matchAll(NUMERAL)].at(-1);
  if (!match) return { problem: 'It printed no number.' };
  const [before, after] = [output.slice(0, match.index), output.slice(match.index + match[0].length)];
  // In "median of 9 runs: NaN ms", the 9 is not the measure.
  if (NOT_A_NUMBER.test(after.replace(ERROR_FIELD, '')) || EMPTY_FIELD.test(after))
    return { problem: `It printed no number where the measure should be. ${ADVICE}` };
  // A comma before a number with a decimal point, as in "3,0.25", separates two fields.
  const value = parseNumeral(match[0]) ?? parseNumeral(/^[^:/]*,([-+]?\d+\.\d+)$/.exec(match[0])?.[1] ?? '');
  if (value === null || SUFFIX.test(after) || continuesNumber(before, match[0]))
    return { problem: `Its last number can be read in more than one way. ${ADVICE}` };
  return { value };
}

/** Whether the numeral is the end of `1 234 567` or of `1m 23s`. */
function continuesNumber(before: string, numeral: string): boolean {
  const end = before.slice(-10);
  return (/(?<![\w.,])[1-9]\d{0,2} $/.test(end) && /^\d{3}(\.|$)/.test(numeral)) || /\d ?(h|m|min) $/.test(end);
}

function parseNumeral(written: string): number | null {
  const signed = written.replaceAll('−', '-');
  const digits = GROUPED.test(signed) ? signed.replace(/[^-+\d.]/g, '') : signed;
  return PLAIN.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : null;
}
