import { join } from 'node:path';
import { checkMemory } from '../../../activities/memory/check.ts';
import { isId, KIND_NAMES, pathOf } from '../../../activities/memory/layout.ts';
import { list } from '../../../activities/memory/listing.ts';
import { orient } from '../../../activities/memory/orient.ts';
import { describeState, renderState, STATE_FILE } from '../../../activities/memory/render.ts';
import { readText } from '../../../activities/store/files.ts';
import { UsageError } from '../../../core/errors.ts';
import { plural } from '../../../core/text.ts';
import { say, styled } from '../../terminal/output.ts';
import { memoryRoot } from './checkout.ts';

export async function printOrientation({ maxChars }: { maxChars: string }): Promise<void> {
  if (!/^\d+$/.test(maxChars) || Number(maxChars) < 1000) {
    throw new UsageError(`--max-chars expects a whole number of 1000 or more, found "${maxChars}".`);
  }
  say(orient(await memoryRoot('read'), Number(maxChars)).trimEnd());
}

export async function show(ids: string[]): Promise<void> {
  const root = await memoryRoot('read');
  const texts = ids.length > 0 ? ids.map((id) => fileOf(root, id)) : [describeState(root)];
  say(texts.join('\n').trimEnd());
}

function fileOf(root: string, id: string): string {
  for (const kind of KIND_NAMES) {
    const text = isId(kind, id) ? readText(join(root, pathOf(kind, id))) : null;
    if (text !== null) return text;
  }
  throw new UsageError(`no record, claim or fold is named "${id}". "ouroboros mem show" lists the claims.`);
}

export async function check(): Promise<void> {
  const root = await memoryRoot('read');
  const problems = checkMemory(root);
  if (problems.length > 0) {
    say(`${problems.join('\n')}\n`, styled('red', plural(problems.length, 'fault')));
    process.exitCode = 1;
    return;
  }
  const counts = KIND_NAMES.map((kind) => plural(list(root, kind).ids.length, kind));
  say(styled('green', 'ok'), `: ${counts.join(', ')}`);
}

export async function render(): Promise<void> {
  renderState(await memoryRoot('write'));
  say(`Wrote ${STATE_FILE}`);
}
