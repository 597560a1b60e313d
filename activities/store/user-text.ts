import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { unixText } from '../../core/config/clean-text.ts';
import { errorAt } from '../../core/config/problem.ts';
import { hasCode, messageOf, UsageError } from '../../core/errors.ts';

type Encodings = Pick<typeof import('jschardet'), 'detect'> & Pick<typeof import('iconv-lite'), 'decode'>;

/** Given every encoding to choose from, the detector takes a short Windows-1252 file for Hebrew or Turkish. */
const ENCODINGS = ['utf-16', 'utf-16-le', 'utf-16-be', 'utf-32', 'windows-1252'];
const RESAVE = 'Save it as plain text in UTF-8.';

/** The text of a file as an editor saved it, with LF line ends and no byte order mark. */
export function decodeText(bytes: Buffer, label: string): string {
  // UTF-16 with no byte order mark can be valid UTF-8 too, but has zero bytes.
  const text = unixText(isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : decodeOther(bytes, label))
    // biome-ignore lint/suspicious/noControlCharactersInRegex: the end-of-file mark of DOS
    .replace(/\u001a\n?$/, '');
  refuseBinary(text, label);
  return text;
}

function decodeOther(bytes: Buffer, label: string): string {
  const { detect, decode }: Encodings = createRequire(import.meta.url)('./encodings.cjs');
  const encoding = detect(bytes, { detectEncodings: ENCODINGS }).encoding ?? '';
  const wide = /^utf-(16|32)/i.test(encoding) && bytes.length % 2 === 0 ? decode(bytes, encoding) : null;
  // With no mark, the detector may pick the wrong byte order, which leaves no space, line end or ASCII word.
  if (wide !== null && (!/[lb]e$/i.test(encoding) || /[ \n]|[!-~]{2}/.test(wide))) return wide;
  const latin = unixText(bytes.toString('latin1'));
  refuseBinary(latin, label);
  // Line by line, since a file that two editors have touched holds both UTF-8 and Windows-1252.
  const lines = latin.split('\n').map((line, index) => {
    const original = Buffer.from(line, 'latin1');
    if (isUtf8(original)) return original.toString('utf8');
    const western = decode(original, 'windows-1252');
    // Western text has scattered accents. Whole words of them mean another, unknown alphabet.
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
 * Reads a file that the user saved, in any usual encoding, as text with LF line ends.
 * `label` is what messages call the file. `maxBytes` limits the text as UTF-8, however it was saved.
 */
export function readUserText(path: string, { label, maxBytes }: { label: string; maxBytes: number }): string {
  const tooLarge = new UsageError(
    `${label}: the file is over the limit of ${Math.round(maxBytes / 1024)} KB. Shorten it.`,
  );
  try {
    // Stat before opening: opening a pipe waits for a writer.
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
