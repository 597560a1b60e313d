import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { decodeText, readUserText } from '../../activities/store/user-text.ts';
import { UsageError } from '../../core/errors.ts';
import { oneLine, printable } from '../../core/text.ts';
import { warn } from '../terminal/output.ts';

const MAX_TASK_BYTES = 1024 * 1024;
const USAGE = 'Give it as one argument in quotes, as @FILE, or as - to read it from stdin.';
const FLAG = /^--?[a-z][\w-]*(=\S*)?$/i;

/** `words` are the arguments that are not known flags. `choices` lists the settings, for a mistyped flag. */
export async function readTask(words: string[], choices: string): Promise<string> {
  const literal = process.argv.includes('--') ? process.argv.slice(process.argv.indexOf('--')) : [];
  const flag = words.find((word) => FLAG.test(word) && !literal.includes(word));
  if (flag) throw new UsageError(`Unknown option "${oneLine(flag, 60)}". ${choices} --help lists the other options.`);
  const [word, ...others] = words;
  if (word === undefined) throw new UsageError(`There is no task. ${USAGE} Put -- before one that begins like a flag.`);
  if (others.length > 0) throw new UsageError(`Expected one task, found ${words.length} arguments. ${USAGE}`);

  const task = word === '-' ? await fromStdin() : word.startsWith('@') ? fromFile(word.slice(1)) : word;
  if (printable(task).trim() === '') throw new UsageError(`The task is empty. ${USAGE}`);
  return task;
}

function fromFile(path: string): string {
  return readUserText(path, { label: oneLine(`@${path}`, 200), maxBytes: MAX_TASK_BYTES });
}

async function fromStdin(): Promise<string> {
  if (process.stdin.isTTY) warn('Type the task, and end it with Ctrl-D.');
  const bytes = await getStreamAsBuffer(process.stdin, { maxBuffer: MAX_TASK_BYTES }).catch((error: unknown) => {
    if (!(error instanceof MaxBufferError)) throw error;
    throw new UsageError(`stdin: the task is over the limit of ${MAX_TASK_BYTES / 1024} KB. Shorten it.`);
  });
  return decodeText(bytes, 'stdin');
}
