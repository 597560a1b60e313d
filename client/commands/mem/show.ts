import { join } from 'node:path';
import { isId, KIND_NAMES, pathOf } from '../../../activities/memory/layout.ts';
import { describeState } from '../../../activities/memory/render.ts';
import { readText } from '../../../activities/store/files.ts';
import { UsageError } from '../../../core/errors.ts';
import { say } from '../../terminal/output.ts';
import { memoryRoot } from './checkout.ts';

export function show(ids: string[]): void {
  const root = memoryRoot();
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
