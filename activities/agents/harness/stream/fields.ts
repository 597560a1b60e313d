// A CLI's events change from release to release, so each field is read separately and a wrong type counts as missing.

import { isMap } from '../../../../core/is-map.ts';

export type Fields = Record<string, unknown>;

/** The JSON object in the text. Anything else has no fields. */
export function parseFields(json: string | null): Fields {
  if (!json?.trimStart().startsWith('{')) return {};
  try {
    return fields(JSON.parse(json));
  } catch {
    return {};
  }
}

export function fields(value: unknown): Fields {
  return isMap(value) ? value : {};
}

/** Layers settings: tables are merged, lists are joined, and any other value of `higher` wins. */
export function merge(lower: Fields, higher: Fields): Fields {
  const merged = Object.entries(higher).map(([key, value]) => {
    if (Array.isArray(value)) return [key, [...list(lower[key]), ...value]];
    return [key, isMap(value) ? merge(fields(lower[key]), value) : value];
  });
  return { ...lower, ...Object.fromEntries(merged) };
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function string(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** A non-negative number, or a string that holds one, as in a header. */
export function amount(value: unknown): number | null {
  const number = typeof value === 'string' && value.trim() ? Number(value) : value;
  return typeof number === 'number' && number >= 0 && number <= Number.MAX_SAFE_INTEGER ? number : null;
}

export function epochSeconds(value: unknown): number | null {
  const seconds = amount(value);
  return seconds && seconds < 1e11 ? seconds * 1000 : null;
}

/** The text parts of a message's content. */
export function textOf(content: unknown): string {
  return list(content)
    .map(fields)
    .filter(({ type }) => type === 'text')
    .map(({ text }) => string(text))
    .join('\n');
}
