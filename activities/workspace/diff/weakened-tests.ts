import { oneLine, plural } from '../../../core/text.ts';
import { pathsOf } from '../git/trees.ts';
import type { Span } from '../transaction/ledger-schema.ts';
import { type FileStat, readPatch, splitPatch } from './patch.ts';

const MAX_FILES = 500;
const MAX_BYTES = 2 ** 22;
const MAX_FINDINGS = 40;

const TEST_FILE =
  /(^|\/)([Tt]ests?|specs?|__tests__|e2e)\/|(^|\/)(test_[^/]*|tests|conftest)\.\w+$|[._-](tests?|spec|cy)\.\w+$|\w(Tests?|Spec)\.\w+$|[a-z]IT\.\w+$|\.bats$/;
/** Rust and Zig keep tests beside the code. */
const INLINE_TESTS = /\.(rs|zig)$/;

const CASE = anyOf([
  /^[xf]?(it|test|specify|scenario)(\.\w+)*\s*\(?\s*['"`]/, // JavaScript, Ruby, Elixir, Dart, Zig
  /^(it|test)(\.\w+)*\.(each|for)\b|^Deno\.test\b|^t\.Run\(/,
  /^(async )?def test|^func (Test|Fuzz|test)|^(public )?function test/, // Python, Go, Swift, PHP
  /^#\[(\w+::)?(rs)?test\b|^@(Test|test|ParameterizedTest)\b|^\[(Fact|Theory|Test|TestMethod|TestCase)\b/,
  /^(TEST(_[FP])?|TEST_CASE|BOOST_AUTO_TEST_CASE)\s*\(/,
]);
const SKIP = anyOf([
  /\b(it|test|describe|context|suite|this|t)(\.\w+)*\.(skip|skipIf|only|todo|fixme|fails|failing)\b/,
  /^[xf](it|test|describe|context|specify)\s*[('"]|\b(skip|only|focus|ignore): *(true|['"])/,
  /\bpytest\.(mark\.)?(skip|skipif|xfail|importorskip)\b|@(unittest\.)?(skip|expectedFailure)|\bskipTest\(|\bSkipTest\b/,
  /\b[tb]\.Skip(f|Now)?\(|^#\[ignore\b|^@(Disabled|Ignore)|\[Ignore\b|\bSkip *= *"|\bDISABLED_\w|\bGTEST_SKIP\b/,
  /^(skip|pending)($| *\(| +['"])|\bmarkTest(Skipped|Incomplete)\b|\bXCTSkip|^@(module)?tag :skip|\bSkipZigTest\b/,
]);

/** A line for each sign that tests were deleted, skipped or narrowed. These are text matches: hints, not proof. */
export async function findWeakenedTests(dir: string, span: Span, files: FileStat[]): Promise<string[]> {
  const tests = files.filter(({ path }) => TEST_FILE.test(path) || INLINE_TESTS.test(path));
  const options = { paths: pathsOf(tests.slice(0, MAX_FILES)), maxBytes: MAX_BYTES, context: 0, findRenames: true };
  const { text, cut } = await readPatch(dir, span, options);
  const findings = splitPatch(text).flatMap(findingsIn);
  const shown = findings.slice(0, MAX_FINDINGS);
  if (findings.length > shown.length) shown.push(`and ${findings.length - shown.length} more like these`);
  if (cut || tests.length > MAX_FILES) shown.push('The changes to tests are too large to search in full.');
  return shown;
}

function findingsIn(part: string): string[] {
  const [header = '', ...hunks] = part.split(/^@@.*$/m);
  const named = header.match(/^\+\+\+ "?b\/(.*?)"?\t?$/m) ?? header.match(/^--- "?a\/(.*?)"?\t?$/m);
  if (!named?.[1]) return [];
  const path = oneLine(named[1], 200);
  if (header.includes('\ndeleted file mode') && TEST_FILE.test(path)) return [`${path}: test file deleted`];

  const lines = hunks.join('').split('\n');
  const side = (sign: string, pattern: RegExp): string[] =>
    lines
      .flatMap((line) => (line.startsWith(sign) ? line.slice(1, 300).trim() : []))
      .filter((line) => pattern.test(line));
  const [removed, added] = [side('-', CASE), side('+', CASE)];
  const lost = removed.length - added.length;
  const example = oneLine(removed.find((line) => !added.includes(line)) ?? removed[0] ?? '', 120);
  const oldSkips = new Set(side('-', SKIP));
  return [
    ...(lost > 0 ? [`${path}: ${plural(lost, 'test case')} removed: ${example}`] : []),
    ...side('+', SKIP).flatMap((line) =>
      oldSkips.has(line) ? [] : `${path}: skip or only added: ${oneLine(line, 120)}`,
    ),
  ];
}

function anyOf(patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}
