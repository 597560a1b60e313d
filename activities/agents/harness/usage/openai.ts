import { amount, epochSeconds, type Fields, fields, string } from '../stream/fields.ts';
import { type LimitStatus, usageWindow } from './limit-status.ts';

const SLOTS = ['primary', 'secondary'];

/** Reads a ChatGPT plan's `rate_limits`. Past a full window, an account that has credits spends them. */
export function openaiLimits(rateLimits: Fields): LimitStatus {
  const windows = SLOTS.map((slot) => fields(rateLimits[slot])).flatMap((window) => {
    const [percent, minutes] = [amount(window.used_percent), amount(window.window_minutes)];
    if (percent === null || !minutes) return [];
    return [usageWindow(minutes, percent / 100, epochSeconds(window.resets_at ?? window.reset_at))];
  });
  const full = windows.filter(({ fraction }) => fraction >= 1);
  const scope = (string(rateLimits.limit_id) || 'codex') === 'codex' ? 'account' : 'model';
  const resetsAt = Math.max(0, ...full.map((window) => window.resetsAt ?? 0)) || null;
  const credits = fields(rateLimits.credits);
  return {
    windows: scope === 'account' ? windows : [],
    exhausted: full.length > 0 ? { resetsAt, scope } : null,
    overage: full.length > 0 && credits.has_credits === true && credits.unlimited !== true,
  };
}

/** Reads the response headers from which Codex builds `rate_limits`. */
export function openaiHeaderLimits(headers: Fields, succeeded: boolean): LimitStatus {
  const header = (name: string): string => string(headers[`x-codex-${name}`]).toLowerCase();
  const windows = SLOTS.map((slot) => [
    slot,
    {
      used_percent: header(`${slot}-used-percent`),
      window_minutes: header(`${slot}-window-minutes`),
      resets_at: header(`${slot}-reset-at`),
    },
  ]);
  const credits = {
    has_credits: succeeded && header('credits-has-credits') === 'true',
    unlimited: header('credits-unlimited') === 'true',
  };
  return openaiLimits({ ...Object.fromEntries(windows), credits });
}
