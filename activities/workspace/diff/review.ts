import { commandLine } from '../../../core/shell.ts';
import { oneLine, plural } from '../../../core/text.ts';
import type { Checkout } from '../git/checkout.ts';
import { OWN_FOLDER } from '../git/paths.ts';
import { descends } from '../git/refs.ts';
import { pathsOf } from '../git/trees.ts';
import { treeWithout } from '../revert.ts';
import type { Span } from '../transaction/ledger-schema.ts';
import { beginTransaction, commitTransaction } from '../transaction/transaction.ts';
import { type FileStat, readPatch, readStats, splitPatch } from './patch.ts';
import { findWeakenedTests } from './weakened-tests.ts';

const WITHOUT_OWN = `:(exclude)${OWN_FOLDER}`;
const MAX_FILES_SHOWN = 300;
const MAX_READS = 8;
/** How much more than fits is read at once, so that the smallest patches can be chosen. */
const READ_AHEAD_BYTES = 2 ** 18;
const FOR_READING = { context: 3, findRenames: true, insideSubmodules: true };
const GENERATED =
  /(^|\/)(dist|build|vendor|node_modules|generated|__snapshots__)\/|[.-]lock(\.json|\.yaml|b)?$|(^|\/)go\.sum$|\.(min\.\w+|map|snap|svg|pb\.go)$|_pb2\.py$|\.generated\./;

/** Notes that the critic has seen everything up to the loop's head. */
export async function markReviewed(checkout: Checkout): Promise<void> {
  const tx = await beginTransaction(checkout);
  tx.ledger.reviewed = tx.ledger.head;
  await commitTransaction(tx);
}

/**
 * What the critic has not seen yet, in at most `maxChars` characters: the work of `iterations`. The user's edits since
 * the last review are left out, unless they overlap that work. Then the diff is `mixed`.
 */
export async function describeChanges(
  checkout: Checkout,
  maxChars: number,
  iterations: number[],
): Promise<{ text: string; empty: boolean; mixed: boolean; weakenedTests: string[] }> {
  const tx = await beginTransaction(checkout);
  const { dir, ledger } = tx;
  const userEdited = ledger.person !== null && !(await descends(dir, ledger.reviewed, ledger.person));
  // A resolution is read against the conflicts, and not against a branch that lacks the base's other changes.
  const from = ledger.merge?.marked ?? (userEdited ? await treeWithout(tx, iterations) : ledger.reviewed);
  const span = { from: from ?? ledger.reviewed, to: ledger.head };
  const files = span.from === span.to ? [] : await readStats(dir, span.from, span.to, [WITHOUT_OWN]);
  const [text, weakenedTests] = await Promise.all([
    render(dir, span, files, maxChars),
    findWeakenedTests(dir, span, files),
  ]);
  const mixed = ledger.merge ? ![ledger.merge.commit, ledger.merge.person].includes(ledger.person) : from === null;
  return { text, empty: files.length === 0, mixed, weakenedTests };
}

/** The diff between two commits without `.ouroboros/`, in at most `maxChars` characters. */
export async function diffBetween(dir: string, from: string, to: string, maxChars: number): Promise<string> {
  return render(dir, { from, to }, await readStats(dir, from, to, [WITHOUT_OWN]), maxChars);
}

async function render(dir: string, span: Span, files: FileStat[], maxChars: number): Promise<string> {
  if (files.length <= MAX_FILES_SHOWN) {
    const whole = await readPatch(dir, span, { ...FOR_READING, paths: pathsOf(files), maxBytes: maxChars * 3 });
    if (!whole.cut && whole.text.length <= maxChars) return whole.text;
  }
  const bySize = files.toSorted((one, other) => linesOf(one) - linesOf(other));
  const groups = [false, true].map((isGenerated) => bySize.filter(({ path }) => GENERATED.test(path) === isGenerated));
  let text = heading(span, groups.flat(), maxChars / 3);
  for (const group of groups) {
    const parts = await readParts(dir, span, pathsOf(group.slice(0, MAX_FILES_SHOWN)), maxChars);
    for (const part of parts.toSorted((one, other) => one.length - other.length)) {
      if (text.length + part.length > maxChars)
        return (text + startOf(part, maxChars - text.length)).slice(0, maxChars);
      text += part;
    }
  }
  return text.slice(0, maxChars);
}

/** Each file's patch, of a huge one only the start. Git prints by path, so reading goes on after such a file. */
async function readParts(dir: string, span: Span, paths: string[], maxChars: number): Promise<string[]> {
  const parts: string[] = [];
  let rest = paths.toSorted();
  for (let round = 0; round < MAX_READS && rest.length > 0; round++) {
    const { text, cut } = await readPatch(dir, span, {
      ...FOR_READING,
      paths: rest,
      maxBytes: maxChars * 3 + READ_AHEAD_BYTES,
    });
    const read = splitPatch(text);
    const last = cut ? (read.pop() ?? '') : '';
    parts.push(...read, ...(last.length > maxChars ? [last] : []));
    const header = last.split('\n', 1)[0] ?? '';
    const at = rest.findIndex((path) => header.endsWith(` b/${path}`));
    rest = at < 0 ? [] : rest.slice(last.length > maxChars ? at + 1 : at);
  }
  return parts;
}

function startOf(part: string, room: number): string {
  const mark = '[The rest of this file is left out.]\n';
  const start = part.slice(0, Math.max(0, room - mark.length));
  return start.includes('\n@@') ? start.slice(0, start.lastIndexOf('\n') + 1) + mark : '';
}

function heading({ from, to }: Span, files: FileStat[], maxChars: number): string {
  const command = `git diff ${[from, to].map((name) => commandLine(name.replace(/^([\da-f]{12})[\da-f]{28,}$/, '$1'))).join(' ')} -- . '${WITHOUT_OWN}'`;
  let text = `This diff of ${plural(files.length, 'file')} is too large to show whole; the parts that fit follow its stat. See the rest with: ${command}\n\n`;
  for (const [at, file] of files.entries()) {
    const line = `${oneLine(file.path, 200)} | +${file.insertions} -${file.deletions}\n`;
    if (text.length + line.length > maxChars) return `${text}and ${plural(files.length - at, 'more file')}\n\n`;
    text += line;
  }
  return `${text}\n`;
}

function linesOf({ insertions, deletions }: FileStat): number {
  return insertions + deletions;
}
