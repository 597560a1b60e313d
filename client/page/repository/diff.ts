import { parsePatch, type StructuredPatch } from 'diff';
import { type ChangedFile, readChangedFiles } from '../../../activities/workspace/diff/changed-files.ts';
import { DIFF, splitPatch } from '../../../activities/workspace/diff/patch.ts';
import { gitBytes, literal } from '../../../activities/workspace/git/command.ts';
import { decode } from '../../../activities/workspace/git/file-names.ts';
import { OWN_FOLDER, within } from '../../../activities/workspace/git/paths.ts';
import type { Span } from '../../../activities/workspace/transaction/ledger-schema.ts';
import { redact, redactHunk } from '../../../core/redact.ts';
import type { Secret } from '../../../core/secrets/variables.ts';
import { clip } from '../../../core/text.ts';
import type { Diff, FileDiff, Hunk } from '../data.ts';

/** The start of every file, in `chars` characters between them, or all of the one with this `FileDiff.index`. */
export type DiffPart = { chars: number } | { index: number };

const WITHOUT_OWN = `:(exclude)${OWN_FOLDER}`;
const MAX_FILES = 2000;
const MAX_BYTES = 16 * 2 ** 20;
/** A longer file is read only when it is asked for, so that it cannot use up the read of the others. */
const MAX_LINES_AT_FIRST = 20_000;
const SUBMODULE = '160000';
const KINDS: Record<string, string> = {
  100644: 'file',
  100755: 'executable',
  120000: 'link',
  [SUBMODULE]: 'submodule',
};

/** A change to the product, by file. Secrets are redacted, since the page may be passed on. */
export async function readDiff(dir: string, span: Span, part: DiffPart, secrets: Secret[]): Promise<Diff> {
  const all = await readChangedFiles(dir, span, [WITHOUT_OWN]);
  const listed = [...all.slice(0, MAX_FILES).entries()].filter(([at]) => !('index' in part) || at === part.index);
  const pathspecs =
    'index' in part
      ? listed.flatMap(([, file]) => namesOf(file)).map(literal)
      : [
          WITHOUT_OWN,
          ...all
            .filter(isLong)
            .flatMap(namesOf)
            .map((path) => `:(exclude,literal)${path}`),
        ];
  const patches = listed.length > 0 ? await readPatches(dir, span, pathspecs) : new Map();
  const files = listed.flatMap(([index, file]) => withPatches(index, file, patches));
  const shown = files.map((file) => ({
    ...file,
    path: visible(redact(file.path, secrets)),
    renamedFrom: file.renamedFrom && visible(redact(file.renamedFrom, secrets)),
    hunks: file.hunks.map((hunk) => ({ ...hunk, lines: redactHunk(hunk.lines, secrets).map(visible) })),
  }));
  return { files: 'chars' in part ? shareOut(shown, part.chars) : shown, omitted: Math.max(0, all.length - MAX_FILES) };
}

function namesOf({ path, renamedFrom }: ChangedFile): string[] {
  return renamedFrom === null ? [path] : [renamedFrom, path];
}

function isLong({ insertions, deletions }: ChangedFile): boolean {
  return insertions + deletions > MAX_LINES_AT_FIRST;
}

/** By path. A file that became a link has two. */
async function readPatches(
  dir: string,
  { from, to }: Span,
  pathspecs: string[],
): Promise<Map<string, StructuredPatch[]>> {
  const flags = ['--patch', '--find-renames', '--submodule=diff', '--end-of-options', from, to, '--', ...pathspecs];
  const { stdout, cut } = await gitBytes(dir, [...DIFF, ...flags], { maxBytes: MAX_BYTES });
  const whole = splitPatch(decode(stdout).replace(/(?<=^|\n)Submodule [^\n]*\n/g, '')).slice(0, cut ? -1 : undefined);
  const patches = new Map<string, StructuredPatch[]>();
  for (const patch of whole.flatMap((text) => parsePatch(text))) {
    const path = (patch.isDelete ? patch.oldFileName : patch.newFileName)?.slice('b/'.length) ?? '';
    patches.set(path, [...(patches.get(path) ?? []), patch]);
  }
  return patches;
}

/** A submodule that has moved is followed by the changes to its files, if this clone has them. */
function withPatches(index: number, file: ChangedFile, patches: Map<string, StructuredPatch[]>): FileDiff[] {
  const { path, renamedFrom, before, after, insertions, deletions } = file;
  const hunks = hunksOf(patches.get(path));
  const status = renamedFrom !== null ? 'renamed' : !before ? 'added' : after ? 'modified' : 'deleted';
  const isSubmodule = (after ?? before)?.mode === SUBMODULE;
  const cut = !isSubmodule && hunks.length === 0 && insertions + deletions > 0;
  const own: FileDiff = { index, path, renamedFrom, status, note: noteOn(file), insertions, deletions, hunks, cut };
  const inner = isSubmodule ? [...patches].filter(([name]) => name !== path && within(name, path)) : [];
  return [
    own,
    ...inner.map(([name, its]): FileDiff => {
      const lines = hunksOf(its).flatMap((hunk) => hunk.lines);
      const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
      const counts = { insertions: count('+'), deletions: count('-') };
      return { ...own, ...counts, path: name, renamedFrom: null, status: 'modified', note: null, hunks: hunksOf(its) };
    }),
  ];
}

function hunksOf(patches: StructuredPatch[] = []): Hunk[] {
  return patches.flatMap(({ hunks }) => hunks.map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines })));
}

/** What the lines do not show. */
function noteOn({ before, after, binary }: ChangedFile): string | null {
  const [was, is] = [before, after].map((version) => version && KINDS[version.mode]);
  const kind = was && is && was !== is ? `${was} → ${is}` : (is ?? was);
  const commits = kind === 'submodule' && [before, after].flatMap((each) => each?.id.slice(0, 8) ?? []).join(' → ');
  return [kind !== 'file' && kind, commits, binary && 'binary'].filter(Boolean).join(' · ') || null;
}

/** The rest of the page strips these characters, but a reviewer must see them in code. */
function visible(line: string): string {
  const name = (character: string): string =>
    `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`;
  return line.replace(/(?!\t|\r$)[\p{Cc}\p{Bidi_Control}]/gu, name);
}

/** Short files stay whole, and the long ones get equal shares of what is left. */
function shareOut(files: FileDiff[], chars: number): FileDiff[] {
  const sizeOf = ({ hunks }: FileDiff): number =>
    hunks.flatMap(({ lines }) => lines).reduce((sum, line) => sum + line.length, 0);
  const sizes = files.map(sizeOf);
  let left = chars;
  let share = Number.POSITIVE_INFINITY;
  for (const [at, size] of sizes.toSorted((one, other) => one - other).entries()) {
    if (size * (sizes.length - at) > left) {
      share = Math.floor(left / (sizes.length - at));
      break;
    }
    left -= size;
  }
  return files.map((file, at) => ((sizes[at] ?? 0) > share ? startOf(file, share) : file));
}

function startOf(file: FileDiff, chars: number): FileDiff {
  let left = chars;
  const hunks = file.hunks.map((hunk) => {
    const lines = hunk.lines.flatMap((line) => {
      const room = left;
      left -= line.length;
      return room > 1 ? clip(line, room) : [];
    });
    return { ...hunk, lines };
  });
  return { ...file, hunks: hunks.filter(({ lines }) => lines.length > 0), cut: true };
}
