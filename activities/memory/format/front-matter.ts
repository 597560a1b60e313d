import { parse } from 'yaml';
import { messageOf } from '../../../core/errors.ts';
import { isMap } from '../../../core/is-map.ts';
import { digest } from '../../store/digest.ts';

type Fields = Record<string, unknown>;

/** What a record and a claim have in common. */
export interface Node {
  id: string;
  title: string;
  parents: string[];
  nodeId: string;
  body: string;
  /** Whether the body still matches its digest. */
  intact: boolean;
}

/** Throws with the cause when the text is not a node of this id and kind. */
export function parseNode(text: string, id: string, kind: string): { node: Node; field: (key: string) => string } {
  const [head, body] = split(text);
  const fields = parseSimpleYaml(head) ?? parseYaml(head);
  const field = (key: string): string => (typeof fields[key] === 'string' ? fields[key] : '');
  if (field('id') !== id) throw new Error(`its id is "${field('id')}", which does not match the file name`);
  if (field('kind') !== kind) throw new Error(`its kind is "${field('kind')}", expected "${kind}"`);
  const parents = [fields.parents || []].flat();
  if (!parents.every((parent) => typeof parent === 'string')) throw new Error('its parents are not a list of ids');
  const intact = field('digest') === digest(body, 16);
  return { node: { id, title: field('title'), parents, nodeId: field('node_id'), body, intact }, field };
}

/** Fields keep their order, `null` ones are left out, and the body's digest comes last. Values are one line each. */
export function formatNode(fields: Record<string, string | number | string[] | null>, body: string): string {
  const lines = Object.entries<string | number | string[] | null>({ ...fields, digest: digest(body, 16) }).flatMap(
    ([key, value]) => {
      if (value === null) return [];
      if (Array.isArray(value)) return `${key}: [${value.map(scalar).join(', ')}]`;
      return `${key}: ${typeof value === 'number' ? value : scalar(value)}`;
    },
  );
  return `---\n${lines.join('\n')}\n---\n${body}`;
}

export function formatTimestamp(at: number): string {
  return new Date(at).toISOString().replace(/\.\d+Z$/, 'Z');
}

function split(raw: string): [head: string, body: string] {
  let text = raw.replace(/^\ufeff/, '');
  // Git may check the files out with CRLF; the digest was taken of LF.
  if (text.startsWith('---\r\n')) text = text.replaceAll('\r\n', '\n');
  if (!text.startsWith('---\n')) throw new Error('it does not start with a "---" line');
  const end = text.indexOf('\n---\n', 3);
  if (end < 0) throw new Error('its front matter has no closing "---" line');
  return [text.slice(4, end), text.slice(end + 5)];
}

const COMMON_LINE = /^(\w+): (?:'((?:[^']|'')*)'|\[([\w-]+)\]|([\p{L}\p{N}](?:(?!: | #).)*(?<![:\s])))$/u;

/** Parses the lines that Ouroboros writes, much faster than a YAML parser. `null` for any other line. */
function parseSimpleYaml(head: string): Fields | null {
  const fields: Fields = {};
  for (const line of head.split('\n')) {
    const [, key, quoted, item, plain] = COMMON_LINE.exec(line) ?? [];
    if (!key || key in fields) return null;
    fields[key] = item ? [item] : (plain ?? quoted?.replaceAll("''", "'"));
  }
  return fields;
}

function parseYaml(head: string): Fields {
  let value: unknown;
  try {
    // Every scalar stays text: a digest such as 1234e567 is not a number.
    value = parse(head, { schema: 'failsafe', logLevel: 'error' });
  } catch (error) {
    throw new Error(`its front matter is not YAML: ${messageOf(error).split('\n')[0]}`);
  }
  if (!isMap(value)) throw new Error('its front matter is not a mapping');
  return value;
}

const NOT_TEXT = /^(?:y|n|yes|no|on|off|true|false|null|[\d_.e-]+|0[box][\da-f_]+)$/i;

function scalar(text: string): string {
  return /^[a-z\d](?:[\w ./()-]*[\w.)])?$/i.test(text) && !NOT_TEXT.test(text)
    ? text
    : `'${text.replaceAll("'", "''")}'`;
}
