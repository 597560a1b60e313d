import { amount, epochSeconds, type Fields, fields, string } from '../stream/fields.ts';
import { type LimitStatus, mergeLimits, NO_LIMIT_STATUS, usageWindow } from './limit-status.ts';

const WINDOWS = [
  { name: 'five_hour', header: '5h', minutes: 300 },
  { name: 'seven_day', header: '7d', minutes: 10_080 },
];

/** Reads Claude Code's `rate_limit_info`. */
export function anthropicLimits(info: Fields): LimitStatus {
  const resetsAt = epochSeconds(info.resetsAt);
  const overage = info.isUsingOverage === true;
  // A temporary throttle is also "rejected", but has no reset.
  const isExhausted = overage || (info.status === 'rejected' && resetsAt !== null);
  const windows = WINDOWS.flatMap(({ name, minutes }) => {
    const own = fields(fields(info.unifiedWindows)[name]);
    const binding = info.rateLimitType === name;
    const fraction = binding && isExhausted ? 1 : amount(own.utilization ?? (binding ? info.utilization : null));
    if (fraction === null) return [];
    return [usageWindow(minutes, fraction, binding && resetsAt ? resetsAt : epochSeconds(own.resetsAt))];
  });
  // Every other weekly window is one model's, `seven_day_overage_included` too.
  const scope = /^seven_day_(?!oauth)/.test(string(info.rateLimitType)) ? 'model' : 'account';
  // Some company seats have no allowance, and bill every request although no window is full.
  const isBilled = overage || (info.overageInUse === true && info.status !== 'rejected');
  const limits: LimitStatus = { windows, exhausted: isExhausted ? { resetsAt, scope } : null, overage: isBilled };
  const unexplained = overage && scope === 'account' && !windows.some(({ fraction }) => fraction >= 1);
  // Overage means that some window is full. If none is named, assume the shortest, which blocks the least.
  return unexplained ? mergeLimits(limits, { ...limits, windows: [usageWindow(300, 1, resetsAt)] }) : limits;
}

/** Reads the response headers from which Claude Code builds `rate_limit_info`. */
export function anthropicHeaderLimits(headers: Fields, succeeded: boolean): LimitStatus {
  const header = (name: string): unknown => headers[`anthropic-ratelimit-unified-${name}`];
  if (!header('status')) return NO_LIMIT_STATUS;
  const windows = WINDOWS.map(({ name, header: span }) => [
    name,
    { utilization: header(`${span}-utilization`), resetsAt: header(`${span}-reset`) },
  ]);
  return anthropicLimits({
    status: header('status'),
    resetsAt: header('reset'),
    rateLimitType: header('representative-claim'),
    isUsingOverage: succeeded && header('status') === 'rejected',
    overageInUse: succeeded && header('overage-in-use') === 'true',
    unifiedWindows: Object.fromEntries(windows),
  });
}
