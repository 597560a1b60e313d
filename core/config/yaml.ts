import {
  type Document,
  type ErrorCode,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseAllDocuments,
  type Scalar,
  visit,
} from 'yaml';
import { messageOf, UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import { errorAt } from './problem.ts';

export type Path = readonly PropertyKey[];

export interface ParsedYaml {
  /** Maps, lists, `null` and text: `1.10` and `007` stay as they were typed. A key left blank is `undefined`. */
  value: unknown;
  /** The line of the deepest part of the path that the file has. */
  lineOf(path: Path): number;
}

const QUOTE_IT = 'Put the value in quotes.';
const BANG = `a value cannot start with "!". ${QUOTE_IT}`;
const TABS = 'tabs make the indentation unclear. Indent with spaces.';
const CAUSES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: TABS,
  DUPLICATE_KEY: 'this key is already set above. Keep one of the two.',
  BLOCK_AS_IMPLICIT_KEY:
    'expected one "key: value" here. Line the keys of a section up, and quote a value that holds ": ".',
  MULTILINE_IMPLICIT_KEY: 'expected "key: value" here. Put a colon and a space after the key.',
  BAD_DQ_ESCAPE: 'a backslash inside double quotes starts an escape. Use single quotes.',
  BAD_SCALAR_START: `a value cannot start with this character. ${QUOTE_IT}`,
  TAG_RESOLVE_FAILED: BANG,
};

/** YAML forbids tabs, but editors insert them. Accept them if every common tab width gives the same value. */
export function readYaml(text: string, file: string): ParsedYaml {
  const asWritten = attempt(text, file);
  if (!(asWritten instanceof UsageError)) return asWritten;
  const tabbed = text.split('\n').findIndex((line) => /^ *\t\s*[^\s#]/.test(line)) + 1;
  if (tabbed === 0) throw asWritten;
  const attempts = [2, 4, 8].map((width) => attempt(expandTabs(text, width), file));
  const [first, ...others] = attempts.filter((reading): reading is ParsedYaml => !(reading instanceof UsageError));
  if (!first) throw attempts[0];
  if (others.some((other) => JSON.stringify(other.value) !== JSON.stringify(first.value)))
    throw errorAt(file, tabbed, TABS);
  return first;
}

function expandTabs(text: string, width: number): string {
  const expand = (indent: string): string =>
    [...indent].reduce((done, blank) => done + ' '.repeat(blank === ' ' ? 1 : width - (done.length % width)), '');
  return text.replace(/^[ \t]+/gm, expand);
}

function attempt(text: string, file: string): ParsedYaml | UsageError {
  const lineCounter = new LineCounter();
  const end = text.trimEnd().length;
  const lineAt = (offset = 0): number => lineCounter.linePos(Math.min(offset, end)).line;
  const documents = parseAllDocuments(text, { lineCounter, merge: true, prettyErrors: false, logLevel: 'error' });
  for (const { errors, warnings } of documents) {
    const problem = errors[0] ?? warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (!problem) continue;
    const isReference = text.slice(0, problem.pos[0] + 1).endsWith('${');
    const cause =
      (isReference ? `between brackets, "\${" starts a mapping. ${QUOTE_IT}` : CAUSES[problem.code]) ??
      `not valid YAML (${oneLine(problem.message, 120)}). Check the indentation, quotes and brackets.`;
    return errorAt(file, lineAt(problem.pos[0]), cause);
  }
  const [document, second] = documents.filter(({ contents }) => contents && !isBlank(contents));
  if (!document) return { value: {}, lineOf: () => 1 };
  if (second) return errorAt(file, lineAt(second.range[0]), 'a second YAML document starts here. Remove the "---".');
  const stray = keepAsTyped(document);
  if (stray) return errorAt(file, lineAt(stray.offset), stray.cause);
  try {
    return { value: document.toJS(), lineOf: (path) => lineAt(offsetOf(document, path)) };
  } catch (error) {
    return errorAt(
      file,
      1,
      `the anchors cannot be expanded (${oneLine(messageOf(error), 120)}). Write the values out.`,
    );
  }
}

/** Undoes YAML's type guessing. Returns the first value that YAML partly read as syntax. */
function keepAsTyped(document: Document): { offset?: number; cause: string } | undefined {
  const strays: { offset?: number; cause: string }[] = [];
  const stray = (node: Node, cause: string): void => void strays.push({ offset: node.range?.[0], cause });
  visit(document, {
    Alias(_, alias, ancestors) {
      const target = alias.resolve(document);
      if (!target || ancestors.includes(target)) stray(alias, `a value cannot start with "*". ${QUOTE_IT}`);
    },
    Pair(_, { key, value }) {
      // In { margin: 0,02 } the margin would be 0, beside a key "02".
      if (value !== null || !isScalar(key)) return;
      const remedy = 'Put a space after a colon, and quotes around a value that holds a comma.';
      stray(key, `"${oneLine(String(key.source), 60)}" is read as a key with no value. ${remedy}`);
    },
    Scalar(place, scalar) {
      if (scalar.tag === '!') stray(scalar, BANG);
      if (scalar.type !== 'PLAIN' || scalar.source === '<<') return;
      if (isBlank(scalar) && typeof place === 'number') return visit.REMOVE;
      scalar.value = place === 'key' ? scalar.source : typed(scalar);
      return undefined;
    },
  });
  return strays[0];
}

function typed(scalar: Scalar): unknown {
  if (isBlank(scalar)) return undefined;
  // Word processors curl the quotes, which YAML then takes as part of the value.
  return scalar.value === null ? null : scalar.source?.replace(/^[“„]([^“”]*)[”“]$|^‘([^‘’]*)’$/, '$1$2');
}

function isBlank(node: unknown): boolean {
  return isScalar(node) && node.type === 'PLAIN' && node.source === '';
}

function offsetOf(document: Document, path: Path): number | undefined {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0];
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0];
  }
  return offset;
}
