import { createReadStream } from 'node:fs';
import { decodeText } from '../../../activities/store/user-text.ts';
import { messageOf, UsageError } from '../../../core/errors.ts';

const MAX_BYTES = 1024 * 1024;

/** The text of the file that an option names, or of stdin for `-`. */
export async function readInput(option: string, file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error('it is larger than 1 MB');
      chunks.push(chunk);
    }
  } catch (error) {
    throw new UsageError(`${option} expects a text file, but "${file}" cannot be used: ${messageOf(error)}`);
  }
  return decodeText(Buffer.concat(chunks), file);
}
