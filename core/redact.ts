import { isMap } from './is-map.ts';
import { secrecyOf } from './secrets/names.ts';
import { findShapes, LABEL, type Match } from './secrets/shapes.ts';
import type { Secret } from './secrets/variables.ts';

const ENDS_IN_LABEL = new RegExp(`${LABEL}$`);
const LONGEST_LABEL = 100;
/** Less than this of a secret gives little away, and may be a prefix that honest text has too. */
const SHORTEST_PART = 12;
/** Fields that name something. Redacting one would break what it refers to. */
const ID_FIELDS = new Set(
  'id ids key launch commit from base branch checkout restore account session resumes'.split(' '),
);

/** The text as it may be stored or shown: each secret gives way to its variable's name, or to what it is. */
export function redact(text: string, secrets: Secret[]): string {
  return replaced(text, findSecrets(text, secrets));
}

/** Redacts each text in parsed data, so that its structure and its ids stay as they are. */
export function redactFields<T>(data: T, secrets: Secret[]): T {
  if (typeof data === 'string') return redact(data, secrets) as T;
  if (Array.isArray(data)) return data.map((item) => redactFields(item, secrets)) as T;
  if (!isMap(data)) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, ID_FIELDS.has(key) ? value : redactFields(value, secrets)]),
  ) as T;
}

/** Redacts the lines of a patch's hunk. A secret of several lines leaves each one's sign, so that line numbers hold. */
export function redactHunk(lines: string[], secrets: Secret[]): string[] {
  const text = lines.join('\n');
  const signs = ({ start, end }: Match): string => text.slice(start, end).match(/\n.?/g)?.join('') ?? '';
  // A secret may begin with what is the line's sign.
  const matches = findSecrets(text, secrets).map((match) =>
    match.start === 0 || text[match.start - 1] === '\n' ? { ...match, start: match.start + 1 } : match,
  );
  return replaced(text, matches, signs).split('\n');
}

/** Replaces the exact values of credentials and nothing else. It is the only change that is ever made to a file. */
export function replaceCredentials(text: string, secrets: Secret[]): string {
  return replaced(text, findCredentials(text, secrets));
}

/** For text that is refused and not changed: what it holds and where, and what to write instead. `null` if nothing. */
export function describeSecret(text: string, secrets: Secret[], find = findSecrets): string | null {
  const [match] = find(text, secrets);
  if (!match) return null;
  const { name, start } = match;
  const where = text.includes('\n') ? ` on line ${text.slice(0, start).split('\n').length}` : '';
  return secrets.some((secret) => secret.name === name)
    ? `the secret in ${name}${where}. Write $${name} instead: agents and checks get the run's environment.`
    : `a ${name}${where}. Name a variable or a file that holds it instead.`;
}

/** Where the text holds the exact value of a credential. */
export function findCredentials(text: string, secrets: Secret[]): Match[] {
  return inOrder(secrets.flatMap((secret) => (secret.sure ? occurrences(text, secret) : [])));
}

/** Where the text holds a secret, in order and with no overlap. */
function findSecrets(text: string, secrets: Secret[]): Match[] {
  const known = secrets.flatMap((secret) =>
    secret.sure
      ? [...occurrences(text, secret), ...clippedOccurrences(text, secret)]
      : occurrences(text, secret).filter((match) => isPlainlyPassword(text, match)),
  );
  const shaped = findShapes(text).map((match) => {
    const value = text.slice(match.start, match.end);
    return { ...match, name: secrets.find((secret) => secret.value === value)?.name ?? match.name };
  });
  return inOrder([...known, ...shaped]);
}

/** The end of a text, at most `max` characters. It never begins inside a secret, or between one and its name. */
export function endOf(text: string, max: number, secrets: Secret[]): string {
  let cut = text.length - max;
  if (cut <= 0) return text;
  for (const { start, end } of findSecrets(text, secrets)) if (start < cut + LONGEST_LABEL && end > cut) cut = end;
  return text.slice(cut);
}

export function occurrences(text: string, { name, value }: Secret): Match[] {
  const matches: Match[] = [];
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
    matches.push({ name, start, end: start + value.length });
  return matches;
}

/** The start of a secret, in a text that was clipped in the middle of it. */
function clippedOccurrences(text: string, secret: Secret): Match[] {
  return occurrences(text, { ...secret, value: secret.value.slice(0, SHORTEST_PART) }).flatMap((match) => {
    const [, part] = /^(.*?)(?:…|\n\[…)/.exec(text.slice(match.start, match.start + secret.value.length + 3)) ?? [];
    return part && secret.value.startsWith(part) ? { ...match, end: match.start + part.length } : [];
  });
}

/** A weak password is also a word, so it counts only as the whole value of a name that is a secret's. */
function isPlainlyPassword(text: string, { start, end }: Match): boolean {
  const label = ENDS_IN_LABEL.exec(text.slice(Math.max(0, start - LONGEST_LABEL), start))?.groups?.label;
  return label !== undefined && secrecyOf(label) === 'secret' && !/^(?:[\w([]|[.-]\w)/.test(text.slice(end, end + 2));
}

/** Matches that overlap become one, with the name of the first. */
function inOrder(matches: Match[]): Match[] {
  const merged: Match[] = [];
  for (const match of matches.toSorted((one, other) => one.start - other.start || other.end - one.end)) {
    const last = merged.at(-1);
    if (last && match.start < last.end) last.end = Math.max(last.end, match.end);
    else merged.push({ ...match });
  }
  return merged;
}

function replaced(text: string, matches: Match[], after: (match: Match) => string = () => ''): string {
  const parts = matches.map(
    (match, at) => `${text.slice(matches[at - 1]?.end ?? 0, match.start)}[${match.name}]${after(match)}`,
  );
  return parts.join('') + text.slice(matches.at(-1)?.end ?? 0);
}
