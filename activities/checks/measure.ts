import type { MetricConfig } from '../../core/config/checks.ts';
import type { MetricEntry } from '../../core/journal/events.ts';
import { type MetricRules, nextReading, type Readings } from '../../core/loop/metric.ts';
import { readNumber } from '../../core/loop/read-number.ts';
import type { Check } from './list.ts';
import type { Runner } from './runner.ts';

/** The metric's command, as a check that fails when it prints no number. */
export interface Meter {
  run: Runner;
  /** The readings so far of a tree, or with `null` of the checkout as it stands. */
  readingsOf: (tree: string | null) => number[];
}

export type Comparison = Pick<MetricEntry, 'control' | 'direction'>;

export const NO_COMPARISON: Comparison = { control: [], direction: null };

const BASELINE_READINGS = 5;
/** A tree that fails to give a number this often is not read again. */
const MAX_FAILURES = 3;

export function meterFor(run: Runner, { pattern }: MetricConfig): Meter {
  const readings = new Map<string | null, number[]>();
  const readingsOf = (tree: string | null): number[] => readings.get(tree) ?? [];
  const runForNumber: Runner = async (check, tree) => {
    const result = await run(check, tree);
    if (result.status !== 'passed') return result;
    const read = readNumber(result.stdout, pattern);
    if ('problem' in read) return { ...result, status: 'failed', output: `${result.output}\n(${read.problem})`.trim() };
    readings.set(tree, [...readingsOf(tree), read.value]);
    return result;
  };
  return { run: runForNumber, readingsOf };
}

/** Reads one tree several times: for the value that the run began with, and to see whether the metric has noise. */
export async function readBaseline(check: Check, meter: Meter, tree: string | null): Promise<void> {
  for (let time = meter.readingsOf(tree).length; time < BASELINE_READINGS; time++) await meter.run(check, tree);
}

/** Reads the checkout and the control in turn, until the two can be compared or one of them gives no number. */
export async function compare(check: Check, meter: Meter, control: string, rules: MetricRules): Promise<Comparison> {
  const readings: Readings = { change: [], control: [] };
  for (let failures = 0; failures < MAX_FAILURES; ) {
    const next = nextReading(readings, rules);
    if ('direction' in next) return { control: readings.control, direction: next.direction };
    const tree = next.read === 'control' ? control : null;
    const value = meter.readingsOf(tree)[readings[next.read].length];
    if (value !== undefined) {
      readings[next.read].push(value);
      continue;
    }
    const { status } = await meter.run(check, tree);
    if (status === 'timeout') break;
    if (status === 'failed') failures++;
  }
  return NO_COMPARISON;
}
