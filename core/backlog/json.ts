import { type DocumentNode, evaluate, parse, type ValueNode } from '@humanwhocodes/momoa';
import { errorAt } from '../config/problem.ts';
import type { ParsedYaml, Path } from '../config/yaml.ts';
import { messageOf } from '../errors.ts';
import { isMap } from '../is-map.ts';
import { oneLine } from '../text.ts';

/** JSON as people and agents edit it, with comments and trailing commas. Unlike YAML's, its values keep their types. */
export function readJson(text: string, file: string): ParsedYaml {
  let document: DocumentNode;
  try {
    document = parse(text, { mode: 'json5' });
    return { value: evaluate(document), lineOf: (path) => lineOf(document.body, path) };
  } catch (error) {
    const line = isMap(error) && typeof error.line === 'number' ? error.line : 1;
    const cause = oneLine(messageOf(error).replace(/\.? \(\d+:\d+\)$/, ''), 120);
    const remedy = /[“”„]/.test(text.split('\n')[line - 1] ?? '')
      ? 'Put straight quotes in place of the curly ones.'
      : 'Check the quotes, commas and brackets here and on the line above.';
    throw errorAt(file, line, `not valid JSON (${cause}). ${remedy}`);
  }
}

function lineOf(node: ValueNode, [step, ...rest]: Path): number {
  const child =
    node.type === 'Array'
      ? node.elements[Number(step)]
      : node.type === 'Object'
        ? node.members.findLast(({ name }) => (name.type === 'String' ? name.value : name.name) === step)
        : undefined;
  if (!child) return node.loc.start.line;
  return rest.length === 0 ? child.loc.start.line : lineOf(child.value, rest);
}
