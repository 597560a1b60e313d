import { amount, epochSeconds, type Fields, fields, string } from '../stream/fields.ts';
import { EMPTY_GAUGE, type Gauge, usageWindow, withReading } from './gauge.ts';

const WINDOWS = [
  { name: 'five_hour', header: '5h', minutes: 300 },
  { name: 'seven_day', header: '7d', minutes: 10_080 },
];

/** Reads Claude Code's `rate_limit_info`. */
export function anthropicGauge(info: Fields): Gauge {
  const resetsAt = epochSeconds(info.resetsAt);
  const overage = info.isUsingOverage === true;
  // A passing throttle is also "rejected", but has no reset.
  const isSpent = overage || (info.status === 'rejected' && resetsAt !== null);
  const windows = WINDOWS.flatMap(({ name, minutes }) => {
    const own = fields(fields(info.unifiedWindows)[name]);
    const binding = info.rateLimitType === name;
    const fraction = binding && isSpent ? 1 : amount(own.utilization ?? (binding ? info.utilization : null));
    if (fraction === null) return [];
    return [usageWindow(minutes, fraction, binding && resetsAt ? resetsAt : epochSeconds(own.resetsAt))];
  });
  const scope = /^seven_day_(?!overage|oauth)/.test(string(info.rateLimitType)) ? 'model' : 'account';
  const gauge: Gauge = { windows, spent: isSpent ? { resetsAt, scope } : null, overage };
  const unexplained = overage && scope === 'account' && !windows.some(({ fraction }) => fraction >= 1);
  // Overage means that some window is full. Where none is named, the shortest blocks the least.
  return unexplained ? withReading(gauge, { ...gauge, windows: [usageWindow(300, 1, resetsAt)] }) : gauge;
}

/** Reads the response headers from which Claude Code makes that. */
export function anthropicHeaderGauge(headers: Fields, succeeded: boolean): Gauge {
  const header = (name: string): unknown => headers[`anthropic-ratelimit-unified-${name}`];
  if (!header('status')) return EMPTY_GAUGE;
  const windows = WINDOWS.map(({ name, header: span }) => [
    name,
    { utilization: header(`${span}-utilization`), resetsAt: header(`${span}-reset`) },
  ]);
  return anthropicGauge({
    status: header('status'),
    resetsAt: header('reset'),
    rateLimitType: header('representative-claim'),
    isUsingOverage: succeeded && (header('status') === 'rejected' || header('overage-in-use') === 'true'),
    unifiedWindows: Object.fromEntries(windows),
  });
}
