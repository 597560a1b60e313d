// Compares a change with its control from interleaved readings. docs/progress.md states the method and its error rates.

export type Direction = 'better' | 'same' | 'worse';
export type Side = 'change' | 'control';

/** The readings so far, in the order that they were taken. */
export type Readings = Record<Side, number[]>;

export interface MetricRules {
  goal: 'max' | 'min';
  /** The fraction of the control's value that the user calls noise. With `null`, the readings show what is noise. */
  margin: number | null;
  /** Earlier readings of one tree differed from each other. */
  noisy: boolean;
}

const MIN_PAIRS = 2;
const MAX_PAIRS = 12;
/** In standard deviations of the rank sum. Five pairs with no overlap are the fewest that reach it. */
const SIGNIFICANT = 2.5;
/** From the fifth pair on, the evidence must grow by this much with each pair, or the two count as the same. */
const GROWTH_PER_PAIR = 0.3;
const FREE_PAIRS = 4;

/** The side to read next, or the result. The order, A B B A A B, cancels a steady drift and halves the switches. */
export function nextReading(readings: Readings, rules: MetricRules): { read: Side } | { direction: Direction } {
  const { change, control } = readings;
  if (change.length !== control.length) return { read: change.length < control.length ? 'change' : 'control' };
  const pairs = change.length;
  const direction = pairs < MIN_PAIRS ? null : decide(readings, rules);
  return direction ? { direction } : { read: pairs % 2 === 0 ? 'change' : 'control' };
}

/** The upper middle value, so that it is always a reading. */
export function median(values: number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export function varies(values: number[]): boolean {
  return values.some((value) => value !== values[0]);
}

/** How one value compares with another. Within `margin`, a fraction of the control, it is the same. */
export function directionOf(value: number, control: number, goal: MetricRules['goal'], margin: number): Direction {
  const gain = goal === 'min' ? control - value : value - control;
  // The factor keeps a difference of exactly the margin inside it, despite rounding.
  if (Math.abs(gain) <= margin * Math.abs(control) * (1 + 1e-9)) return 'same';
  return gain > 0 ? 'better' : 'worse';
}

function decide(readings: Readings, { goal, margin, noisy }: MetricRules): Direction | null {
  const isExact = !noisy && !varies(readings.change) && !varies(readings.control);
  return margin !== null || isExact ? byMargin(readings, goal, margin ?? 0) : byRanks(readings, goal);
}

/** The medians decide, once the pairs that agree with them outnumber the others by two. */
function byMargin({ change, control }: Readings, goal: MetricRules['goal'], margin: number): Direction | null {
  const direction = directionOf(median(change) ?? 0, median(control) ?? 0, goal, margin);
  const agreeing = change.filter((value, at) => directionOf(value, control[at] ?? 0, goal, margin) === direction);
  const lead = 2 * agreeing.length - change.length;
  return lead >= MIN_PAIRS || change.length >= MAX_PAIRS ? direction : null;
}

/** A sequential Mann-Whitney test. It uses only the order of the readings, so a wild one counts like any other. */
function byRanks({ change, control }: Readings, goal: MetricRules['goal']): Direction | null {
  const pairs = change.length;
  const signs = change.flatMap((value) => control.map((other) => Math.sign(value - other)));
  const excess = signs.reduce((sum, sign) => sum + sign, 0) / 2;
  const z = excess / Math.sqrt((pairs ** 2 * (2 * pairs + 1)) / 12);
  if (Math.abs(z) >= SIGNIFICANT) return directionOf(z, 0, goal, 0);
  return pairs >= MAX_PAIRS || Math.abs(z) < GROWTH_PER_PAIR * (pairs - FREE_PAIRS) ? 'same' : null;
}
