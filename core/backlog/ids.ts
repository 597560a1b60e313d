// An id names a branch and a folder, and says which tasks an earlier launch has done. So it depends on its own task
// alone, never on the task's place or neighbours, and these rules must not change.
import { shortHash } from '../charter/ids.ts';

const MAX_ID_LENGTH = 60;
const SAFE = /^[a-z0-9]+(?:[._-][a-z0-9]+)*$/i;

/** The id as the file gives it, if git and every file system take it. */
export function safeId(given: string): string {
  const safe = SAFE.test(given) && given.length <= MAX_ID_LENGTH && !/\.lock$/i.test(given);
  return safe ? given : idFromTitle(given);
}

/** In lower case with hyphens. Where that loses words, a hash of them all keeps titles apart. */
export function idFromTitle(title: string): string {
  const whole = nameKey(title);
  const ascii = (whole.match(/[a-z0-9]+/g) ?? []).join('-');
  if (ascii !== '' && ascii === whole && ascii.length <= MAX_ID_LENGTH) return ascii;
  const hash = shortHash(whole || title);
  const room = MAX_ID_LENGTH - hash.length - 1;
  const stem = ascii.length <= room ? ascii : ascii.slice(0, room + 1).replace(/-[^-]*$|.$/, '');
  return `${stem || 'task'}-${hash}`;
}

/** Equal for names that differ only in case, punctuation or the accents of Latin letters. */
export function nameKey(name: string): string {
  const plain = name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/(?<=[a-z])\p{M}+|\p{Variation_Selector}/gu, '')
    .normalize();
  return (plain.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).join('-');
}
