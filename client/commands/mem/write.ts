import { createReadStream } from 'node:fs';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import type { Impact } from '../../../activities/memory/format/record.ts';
import { pathOf } from '../../../activities/memory/layout.ts';
import { applyManualFold, writeManualRecord } from '../../../activities/memory/manual-edits.ts';
import { openMemory } from '../../../activities/memory/store.ts';
import { describeUnfolded } from '../../../activities/memory/view/records.ts';
import { liveRuns } from '../../../activities/store/runs.ts';
import { decodeText } from '../../../activities/store/user-text.ts';
import { tryGit } from '../../../activities/workspace/git/command.ts';
import { messageOf, UsageError } from '../../../core/errors.ts';
import { commandLine } from '../../../core/shell.ts';
import { plural } from '../../../core/text.ts';
import { localRun } from '../../runs/find.ts';
import { say, warn } from '../../terminal/output.ts';
import { memoryRoot } from './checkout.ts';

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

export async function fold({ apply }: { apply?: string }): Promise<void> {
  if (apply === undefined) return listUnfolded(await memoryRoot('read'));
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

/** The memory's root, if the user may write now. During a turn the loop would attribute the edit to an agent. */
async function writableRoot(): Promise<string> {
  const root = await memoryRoot('write');
  for (const launch of liveRuns().filter(({ dir, branch }) => dir === root && branch !== null)) {
    if ((await localRun(launch).read()).status !== 'running') continue;
    throw new UsageError(
      `The run "${launch.run}" is live in this checkout, and would undo this. Run "${commandLine('ouroboros', 'pause', launch.run)}" and wait until it has paused, or tell it with "ouroboros steer".`,
    );
  }
  return root;
}

const MAX_BYTES = 1024 * 1024;

/** The text of the file that an option names, or of stdin for `-`. */
async function readInput(option: string, file: string): Promise<string> {
  const stream = file === '-' ? process.stdin : createReadStream(file);
  const bytes = await getStreamAsBuffer(stream, { maxBuffer: MAX_BYTES }).catch((error: unknown) => {
    const cause = error instanceof MaxBufferError ? 'it is larger than 1 MB' : messageOf(error);
    throw new UsageError(`${option} expects a text file, but "${file}" cannot be used: ${cause}`);
  });
  return decodeText(bytes, file);
}
