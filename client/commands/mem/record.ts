import type { Impact } from '../../../activities/memory/format/record.ts';
import { pathOf } from '../../../activities/memory/layout.ts';
import { writeManualRecord } from '../../../activities/memory/manual-edits.ts';
import { tryGit } from '../../../activities/workspace/git/command.ts';
import { UsageError } from '../../../core/errors.ts';
import { say } from '../../terminal/output.ts';
import { readInput } from './input.ts';
import { writableRoot } from './writer.ts';

interface Options {
  title: string;
  body: string;
  impact?: string[];
  new?: string[];
  none?: string;
  parent?: string;
}

export async function record(options: Options): Promise<void> {
  const root = await writableRoot();
  const id = writeManualRecord(root, {
    title: options.title,
    impacts: [...parseImpacts('--impact', options.impact), ...parseImpacts('--new', options.new)],
    body: await readInput('--body', options.body),
    none: options.none ?? null,
    parent: options.parent ?? null,
    at: Date.now(),
    branch: await describeHead(root, '--abbrev-ref'),
    commit: await describeHead(root, '--short=12'),
  });
  say(`${id} written to ${pathOf('record', id)}`);
}

function parseImpacts(option: '--impact' | '--new', values: string[] = []): Impact[] {
  return values.map((value) => {
    const colon = value.indexOf(':');
    if (colon < 0) throw new UsageError(`${option} expects "name: what changed", found "${value}".`);
    return { claim: value.slice(0, colon).trim(), change: value.slice(colon + 1), isNew: option === '--new' };
  });
}

/** `null` in a repository with no commit yet. */
function describeHead(root: string, form: string): Promise<string | null> {
  return tryGit(root, ['rev-parse', form, 'HEAD']).catch(() => null);
}
