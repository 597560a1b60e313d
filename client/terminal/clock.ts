const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const NEAR_MS = 18 * 3_600_000;

// All in the local zone, and by hand: loading Intl's data would be a tenth of the time that `status` takes.

/** `02:50`, or `18 Oct 02:50` where the day is not obvious. */
export function formatMoment(at: number, now: number): string {
  const time = formatTime(at).slice(0, 5);
  return Math.abs(at - now) < NEAR_MS ? time : `${formatDay(at).replace(/ \d+$/, '')} ${time}`;
}

/** `02:50:07`. */
export function formatTime(at: number): string {
  return new Date(at).toTimeString().slice(0, 8);
}

/** `18 Oct 2026`. */
export function formatDay(at: number): string {
  const date = new Date(at);
  return `${date.getDate()} ${MONTHS[date.getMonth()]} ${date.getFullYear()}`;
}

/** For JSON: UTC, with milliseconds only where there are some. */
export function isoMoment(at: number | null | undefined): string | null {
  return at === null || at === undefined ? null : new Date(at).toISOString().replace('.000Z', 'Z');
}
