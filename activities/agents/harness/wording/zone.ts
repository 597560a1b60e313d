/** A time zone, as its offset from UTC at an instant. A "wall time" is a clock's reading, encoded as if it were UTC. */
export type Zone = (instant: number) => number;

const MINUTE = 60_000;
const DAY = 86_400_000;

/** Minutes east of UTC. */
// biome-ignore format: a table
const ABBREVIATIONS: Record<string, number> = {
  Z: 0, UTC: 0, GMT: 0, WET: 0, WEST: 60, BST: 60, CET: 60, CEST: 120, EET: 120, EEST: 180, MSK: 180, IST: 330,
  SGT: 480, HKT: 480, JST: 540, KST: 540, AEST: 600, AEDT: 660, NZST: 720, NZDT: 780, BRT: -180,
  EST: -300, EDT: -240, CST: -360, CDT: -300, MST: -420, MDT: -360, PST: -480, PDT: -420, HST: -600,
};
const REGIONS: Record<string, string> = {
  ET: 'America/New_York',
  CT: 'America/Chicago',
  MT: 'America/Denver',
  PT: 'America/Los_Angeles',
};

/** A zone as a message names it: `Europe/Berlin`, `PDT`, `UTC+5:30`, `-0700`. */
export function namedZone(name: string): Zone | null {
  const key = name.toUpperCase();
  const fixed = ABBREVIATIONS[key];
  if (fixed !== undefined) return () => fixed * MINUTE;
  const [, sign, hours, minutes = '0'] = /^(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?$/.exec(key) ?? [];
  if (sign) return () => Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
  return ianaZone(REGIONS[key] ?? name);
}

/** The zone in which a process with this `TZ` prints times. */
export function processZone(tz: string | undefined): Zone {
  // POSIX counts westward: TZ=JST-9 is nine hours east.
  const [, sign, hours, minutes = '0'] = /^[A-Z]{3,}([+-]?)(\d\d?)(?::(\d\d))?$/i.exec(tz ?? '') ?? [];
  if (hours) return () => (sign === '-' ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
  const named = tz ? ianaZone(tz.replace(/^:|^.*\/zoneinfo\//, '')) : null;
  return named ?? ((instant) => -new Date(instant).getTimezoneOffset() * MINUTE);
}

/** When clocks show this wall time, earliest first: twice as daylight saving ends. A skipped time is moved on. */
export function instantsOf(wall: number, zone: Zone): number[] {
  const guesses = [...new Set([wall - zone(wall - DAY), wall - zone(wall + DAY)])];
  const real = guesses.filter((instant) => instant + zone(instant) === wall);
  return real.length > 0 ? real : guesses.slice(0, 1);
}

// Intl alone, as a date library would slow the start of every turn's supervisor.
function ianaZone(timeZone: string): Zone | null {
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    return (instant) => {
      const [, sign = '+', hours = '0', minutes = '0'] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
      return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
    };
  } catch {
    return null;
  }
}
