import { orient } from '../../../activities/memory/orient.ts';
import { UsageError } from '../../../core/errors.ts';
import { say } from '../../terminal/output.ts';
import { memoryRoot } from './checkout.ts';

export function printOrientation({ maxChars }: { maxChars: string }): void {
  if (!/^\d+$/.test(maxChars) || Number(maxChars) < 1000) {
    throw new UsageError(`--max-chars expects a whole number of 1000 or more, found "${maxChars}".`);
  }
  say(orient(memoryRoot(), Number(maxChars)).trimEnd());
}
