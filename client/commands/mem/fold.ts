import { applyManualFold } from '../../../activities/memory/manual-edits.ts';
import { openMemory } from '../../../activities/memory/store.ts';
import { describeUnfolded } from '../../../activities/memory/view/sections.ts';
import { messageOf, UsageError } from '../../../core/errors.ts';
import { plural } from '../../../core/text.ts';
import { say, warn } from '../../terminal/output.ts';
import { memoryRoot } from './checkout.ts';
import { readInput } from './input.ts';
import { writableRoot } from './writer.ts';

export async function fold({ apply }: { apply?: string }): Promise<void> {
  if (apply === undefined) return listUnfolded(memoryRoot());
  const root = await writableRoot();
  const { id, folded, claims, notes } = applyManualFold(
    root,
    parse(apply, await readInput('--apply', apply)),
    Date.now(),
  );
  for (const note of notes) warn(note);
  say(`${id} folded ${plural(folded.length, 'record')} and wrote ${plural(claims.length, 'claim')}`);
}

function listUnfolded(root: string): void {
  const { unfolded } = openMemory(root);
  say([plural(unfolded.length, 'unfolded record'), ...unfolded.map((id) => describeUnfolded(root, id, 0))].join('\n'));
}

function parse(file: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`"${file}" is not JSON (${messageOf(error)}). "ouroboros mem fold --help" shows a fold.`);
  }
}
