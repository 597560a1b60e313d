import type { UsageWindow } from '../../../../core/outcome.ts';

/** A subscription's usage limits, as the provider last reported them. */
export interface LimitStatus {
  /** Account-wide windows only: a per-model window here would block other models, so it shows only as `exhausted`. */
  windows: UsageWindow[];
  /** The allowance that has run out, if one has. */
  exhausted: { resetsAt: number | null; scope: 'account' | 'model' } | null;
  /** Requests still succeed, and are paid for. */
  overage: boolean;
}

export const NO_LIMIT_STATUS: LimitStatus = { windows: [], exhausted: null, overage: false };

const MAX_WINDOWS = 8;

/** A window is identified by its length, as providers order and name them differently from plan to plan. */
export function usageWindow(minutes: number, fraction: number, resetsAt: number | null): UsageWindow {
  return { window: windowName(minutes), minutes, fraction: Math.min(1, fraction), resetsAt };
}

/** A window that the new reading leaves out keeps its previous value. */
export function mergeLimits(limits: LimitStatus, reading: LimitStatus): LimitStatus {
  const byName = new Map([...limits.windows, ...reading.windows].map((each) => [each.window, each]));
  return { ...reading, windows: [...byName.values()].slice(-MAX_WINDOWS).sort((a, b) => a.minutes - b.minutes) };
}

// Some plans report a minute less than the round figure.
function windowName(minutes: number): string {
  const hours = Math.round(minutes / 60);
  if (hours === 7 * 24) return 'weekly';
  if (hours === 0) return `${minutes}m`;
  return hours % 24 === 0 ? `${hours / 24}d` : `${hours}h`;
}
