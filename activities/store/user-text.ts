import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { unixText } from '../../core/config/clean-text.ts';
import { errorAt } from '../../core/config/problem.ts';
import { hasCode, messageOf, UsageError } from '../../core/errors.ts';

/** Bytes 0x80 to 0x9f of Windows-1252. Some releases of Node decode them as Latin-1, so `TextDecoder` will not do. */
const WINDOWS_1252 = '€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ';
const RESAVE = 'Save it as plain text in UTF-8.';

/** The text of a file as an editor saved it, with LF line ends and no byte order mark. */
export function decodeText(bytes: Buffer, label: string): string {
  const text = unixText(decodeWide(bytes) ?? decodeNarrow(bytes, label))
    // biome-ignore lint/suspicious/noControlCharactersInRegex: the end-of-file mark of DOS
    .replace(/\u001a\n?$/, '');
  refuseBinary(text, label);
  return text;
}

function decodeWide(bytes: Buffer): string | null {
  const mark = bytes.subarray(0, 4).toString('hex');
  if (mark === 'fffe0000' || mark === '0000feff') return decodeUtf32(bytes, mark === 'fffe0000');
  if (bytes.length % 2 !== 0) return null;
  // With no mark, the order shows in the zero halves of ASCII characters, which both kinds of file must have.
  const lean = bytes.reduce((sum, byte, index) => (byte === 0 ? sum + (index % 2 ? 1 : -1) : sum), 0);
  if (mark.startsWith('fffe') || (!mark.startsWith('feff') && lean > 3)) return bytes.toString('utf16le');
  return mark.startsWith('feff') || lean < -3 ? Buffer.from(bytes).swap16().toString('utf16le') : null;
}

function decodeUtf32(bytes: Buffer, littleEndian: boolean): string | null {
  const points = Array.from({ length: bytes.length >> 2 }, (_, index) =>
    littleEndian ? bytes.readUInt32LE(index * 4) : bytes.readUInt32BE(index * 4),
  );
  return points.every((point) => point <= 0x10ffff)
    ? points.map((point) => String.fromCodePoint(point)).join('')
    : null;
}

/** Line by line, since a file that two editors have touched holds both encodings. */
function decodeNarrow(bytes: Buffer, label: string): string {
  if (isUtf8(bytes)) return bytes.toString('utf8');
  const latin = unixText(bytes.toString('latin1'));
  refuseBinary(latin, label);
  const lines = latin.split('\n').map((line, index) => {
    const original = Buffer.from(line, 'latin1');
    if (isUtf8(original)) return original.toString('utf8');
    const western = line.replace(/[\x80-\x9f]/g, (char) => WINDOWS_1252.charAt(char.charCodeAt(0) - 0x80));
    // Western text has accents here and there. Whole words of them are another alphabet, and which one is a guess.
    if (/[\x80-\x9f\xa1-\xff]{4}/.test(line) || western.includes('\ufffd')) {
      throw errorAt(label, index + 1, `the encoding of this line is not UTF-8, UTF-16 or Windows-1252. ${RESAVE}`);
    }
    return western;
  });
  return lines.join('\n');
}

function refuseBinary(text: string, label: string): void {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: no text holds these
  const at = text.search(/[\u0000-\u0006\u000e-\u0019]|^\{\\rtf|^%PDF-/);
  if (at >= 0)
    throw errorAt(
      label,
      text.slice(0, at).split('\n').length,
      `expected plain text, found binary data or a document. ${RESAVE}`,
    );
}

/**
 * Reads a file that a person saved, in any usual encoding, as text with LF line ends.
 * `label` is what messages call the file. `maxBytes` limits the text as UTF-8, however it was saved.
 */
export function readUserText(path: string, { label, maxBytes }: { label: string; maxBytes: number }): string {
  const tooLarge = new UsageError(
    `${label}: the file is over the limit of ${Math.round(maxBytes / 1024)} KB. Shorten it.`,
  );
  try {
    // Looked at before it is opened: opening a pipe waits for a writer.
    const stats = statSync(path);
    if (!stats.isFile()) {
      const found = stats.isDirectory() ? 'a folder' : 'a pipe or a device';
      throw new UsageError(`${label}: expected a file, found ${found}. Save the text in a file.`);
    }
    if (stats.size > 4 * (maxBytes + 1)) throw tooLarge;
    const text = decodeText(readFileSync(path), label);
    if (Buffer.byteLength(text) > maxBytes) throw tooLarge;
    return text;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (hasCode(error, 'ENOENT', 'ENOTDIR'))
      throw new UsageError(`${label}: there is no such file. Check the path, or where it links to.`);
    throw new UsageError(`${label}: the file cannot be read (${messageOf(error)}). Check its path and permissions.`);
  }
}
