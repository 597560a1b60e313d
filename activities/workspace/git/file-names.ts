import { isUtf8 } from 'node:buffer';
import { lstatSync, type Stats } from 'node:fs';
import { hasCode } from '../../../core/errors.ts';

const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

/** File names need not be UTF-8. The bytes of one that is not become lone surrogates, which `encode` turns back. */
export function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\xff]+/g, (run) => {
    const part = Buffer.from(run, 'latin1');
    return isUtf8(part)
      ? part.toString()
      : Array.from(part, (byte) => String.fromCharCode(ESCAPE_BASE + byte)).join('');
  });
}

export function encode(text: string): Buffer {
  const parts = text.split(ESCAPED_BYTE);
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(part))),
  );
}

export function statOf(dir: string, path: string): Stats | null {
  try {
    return lstatSync(encode(`${dir}/${path}`));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP')) return null;
    throw error;
  }
}
