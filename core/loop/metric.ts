// Not part of a word, a version or a range: neither `p95` nor the end of `1.2.3`, and no minus in `run-7`.
const NUMBER = /(?<![\w.])[-+]?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?/gi;

/** The last number that a metric's command printed. */
export function lastNumber(output: string): number | null {
  const value = Number(output.slice(-20_000).match(NUMBER)?.at(-1)?.replaceAll(',', ''));
  return Number.isFinite(value) ? value : null;
}

export function median(values: number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
