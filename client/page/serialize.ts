import { printable } from '../../core/text.ts';

/** JSON for the browser: no escape sequences or direction overrides, and no "<" that could end the element it is in. */
export function serialize(value: unknown): string {
  return JSON.stringify(value, (_, item) => (typeof item === 'string' ? printable(item) : item)).replaceAll(
    '<',
    '\\u003c',
  );
}
