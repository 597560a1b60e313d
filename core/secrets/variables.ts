import { looksRandom } from './looks-random.ts';
import { isPlaceholder, secrecyOf } from './names.ts';
import { findShapes, findTokens } from './shapes.ts';

/** One spelling of a secret in the variable `name`. */
export interface Secret {
  name: string;
  value: string;
  /** No honest text holds it by chance, so it is a credential wherever it stands. Otherwise it is a weak password. */
  sure: boolean;
}

/** Whoever knows one of these addresses can use it, however plain it is. */
const ALERT_ADDRESSES = ['NTFY_URL', 'OUROBOROS_WEBHOOK_URL'];
const URL_WITH_PATH = /^[a-z][\w+.-]*:\/\/[^/\s]*(?<path>\/\S+)?/i;
const FILE_PATH = /^(~|\.{0,2})(\/[\w.@ -]+)+\/?$/;
const SHORTEST_PASSWORD = 4;

/** The secrets of an environment, known by their names and by how they look. */
export function secretsIn(env: Record<string, string>): Secret[] {
  return Object.entries(env).flatMap(([name, value]) => secretsOf(name, value.trim()));
}

function secretsOf(name: string, value: string): Secret[] {
  const partsOf = (find: typeof findShapes): string[] => find(value).map(({ start, end }) => value.slice(start, end));
  const tokens = partsOf(findTokens);
  const placed = partsOf(findShapes).filter((part) => !tokens.includes(part));
  const named = tokens.length + placed.length === 0 ? namedParts(name, value) : [];
  const address = ALERT_ADDRESSES.includes(name) && URL_WITH_PATH.exec(value)?.groups?.path ? [value] : [];
  return [
    ...[...address, ...tokens.flatMap(ownLines)].flatMap((part) => spellings(name, part, true)),
    ...[...placed, ...named].flatMap((part) => spellings(name, part, looksRandom(decoded(part)))),
  ];
}

/** What a variable's name makes a secret of: all of its value, or the random parts of a header, a list or an address. */
function namedParts(name: string, value: string): string[] {
  const secrecy = secrecyOf(name);
  if (secrecy === 'none' || isPath(value)) return [];
  const url = URL_WITH_PATH.exec(value);
  if (url) return (url.groups?.path ?? '').split(/[/?&=]/).filter((part) => isWebhook(name) && looksRandom(part));
  const words = value.split(/[\s"]+/);
  if (words.length > 1 && words.some(looksRandom)) return words.filter(looksRandom);
  const isPassword = secrecy === 'secret' && value.length >= SHORTEST_PASSWORD && !isPlaceholder(value);
  return isPassword || looksRandom(value) ? [value] : [];
}

/** Base64 can begin with a slash too, but does not go on with a word. */
function isPath(value: string): boolean {
  return FILE_PATH.test(value) && /^(~|\.{1,2}|\/[A-Z]?[a-z]{2,})\//.test(value);
}

/** Other addresses under a secret's name, such as `TOKEN_URL`, hold public ids. */
function isWebhook(name: string): boolean {
  return /hook/i.test(name);
}

/** A key is searched for line by line, since a file may indent it. Its first line is much the same in every key. */
export function ownLines(token: string): string[] {
  const lines = token.split(/\\[nr]|\s/).filter((line) => line.length >= 16);
  return lines.length > 1 ? lines.slice(1).filter(looksRandom) : [token];
}

function spellings(name: string, value: string, sure: boolean): Secret[] {
  const plain = decoded(value);
  const forms = [value, plain, JSON.stringify(plain).slice(1, -1), plain.replace(/[ -~]+/g, encodeURIComponent)];
  return [...new Set(forms)].map((form) => ({ name, value: form, sure }));
}

function decoded(value: string): string {
  return value.replace(/%([2-7][\da-f])/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}
