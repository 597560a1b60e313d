import type { UsageWindow } from '../../../../core/outcome.ts';

/** What a provider last said of a subscription's allowance. */
export interface Gauge {
  /** The whole account's. One model's window would stop the other models, so it shows only as `spent`. */
  windows: UsageWindow[];
  /** The allowance that has run out, if one has. */
  spent: { resetsAt: number | null; scope: 'account' | 'model' } | null;
  /** Requests still succeed, and are paid for. */
  overage: boolean;
}

export const EMPTY_GAUGE: Gauge = { windows: [], spent: null, overage: false };

const MOST_WINDOWS = 8;

/** A window is known by its length, as providers order and name them differently from plan to plan. */
export function usageWindow(minutes: number, fraction: number, resetsAt: number | null): UsageWindow {
  return { window: windowName(minutes), minutes, fraction: Math.min(1, fraction), resetsAt };
}

/** A reading may leave a window out, which then stays as it was. */
export function withReading(gauge: Gauge, reading: Gauge): Gauge {
  const byName = new Map([...gauge.windows, ...reading.windows].map((each) => [each.window, each]));
  return { ...reading, windows: [...byName.values()].slice(-MOST_WINDOWS).sort((a, b) => a.minutes - b.minutes) };
}

// Some plans report a minute less than the round figure.
function windowName(minutes: number): string {
  const hours = Math.round(minutes / 60);
  if (hours === 7 * 24) return 'weekly';
  if (hours === 0) return `${minutes}m`;
  return hours % 24 === 0 ? `${hours / 24}d` : `${hours}h`;
}
