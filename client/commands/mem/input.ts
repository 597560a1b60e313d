import { createReadStream } from 'node:fs';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { decodeText } from '../../../activities/store/user-text.ts';
import { messageOf, UsageError } from '../../../core/errors.ts';

const MAX_BYTES = 1024 * 1024;

/** The text of the file that an option names, or of stdin for `-`. */
export async function readInput(option: string, file: string): Promise<string> {
  const stream = file === '-' ? process.stdin : createReadStream(file);
  const bytes = await getStreamAsBuffer(stream, { maxBuffer: MAX_BYTES }).catch((error: unknown) => {
    const cause = error instanceof MaxBufferError ? 'it is larger than 1 MB' : messageOf(error);
    throw new UsageError(`${option} expects a text file, but "${file}" cannot be used: ${cause}`);
  });
  return decodeText(bytes, file);
}
