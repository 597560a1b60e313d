import { checkMemory } from '../../../activities/memory/check.ts';
import { KIND_NAMES } from '../../../activities/memory/layout.ts';
import { list } from '../../../activities/memory/listing.ts';
import { plural } from '../../../core/text.ts';
import { say, styled } from '../../terminal/output.ts';
import { memoryRoot } from './checkout.ts';

export function check(): void {
  const root = memoryRoot();
  const problems = checkMemory(root);
  if (problems.length > 0) {
    say(`${problems.join('\n')}\n`, styled('red', plural(problems.length, 'fault')));
    process.exitCode = 1;
    return;
  }
  const counts = KIND_NAMES.map((kind) => plural(list(root, kind).ids.length, kind));
  say(styled('green', 'ok'), `: ${counts.join(', ')}`);
}
