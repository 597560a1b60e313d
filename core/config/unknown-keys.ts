import { isMap } from '../is-map.ts';
import { oneLine } from '../text.ts';
import type { JsonSchema } from './json-schema.ts';
import { bareName, closestName } from './spelling.ts';
import type { Path } from './yaml.ts';

export interface UnknownKey {
  path: Path;
  message: string;
  /** The key is clearly a mistake, so ignoring it would surprise the user. */
  fatal: boolean;
}

/** The keys that the schema does not have, each with the key that was probably meant. */
export function findUnknownKeys(written: unknown, schema: JsonSchema): UnknownKey[] {
  const everyKey = keyPaths(schema);
  const walk = (value: unknown, node: JsonSchema, path: Path): UnknownKey[] => {
    if (node.items) {
      const { items } = node;
      return Array.isArray(value)
        ? value.flatMap((item, index) => walk(item, items, [...path, index]))
        : walk(value, items, path);
    }
    const properties = propertiesOf(node);
    if (!properties) return [];
    const known = Object.keys(properties);
    if (typeof value === 'string')
      return known.includes(/^(\w+):/.exec(value)?.[1] ?? '') ? [missingSpace(path, value)] : [];
    return Object.entries(isMap(value) ? value : {}).flatMap(([name, inner]) => {
      const child = known.includes(name) ? properties[name] : undefined;
      return child ? walk(inner, child, [...path, name]) : [diagnoseKey(path, name, known, everyKey)];
    });
  };
  return walk(written, schema, []);
}

/** `roles.actor.fallback[0].model` */
export function pathName(path: Path): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  return oneLine(steps.join('').slice(1), 100);
}

function diagnoseKey(parent: Path, name: string, known: string[], everyKey: string[][]): UnknownKey {
  const path = [...parent, name];
  if (known.includes(/^(\w+):/.exec(name)?.[1] ?? '')) return missingSpace(path, name);
  const unknown = `unknown key "${pathName(path)}"`;
  const meant = closestName(name, known) ?? abbreviated(name, known);
  if (meant) return { path, fatal: true, message: `${unknown}. Did you mean "${meant}"?` };
  const home = intendedPath(name, parent, everyKey);
  if (home) {
    const where = home.length > 1 ? `indented under "${home.slice(0, -1).join('.')}"` : 'with no indentation';
    return {
      path,
      fatal: true,
      message: `${unknown}. Did you mean "${home.join('.')}"? Write "${home.at(-1)}:" ${where}.`,
    };
  }
  // Ignoring a stop lets a run go on for ever, and ignoring a reserve spends it. One of the sandbox may leave something open.
  if (parent[0] === 'stop' || parent[0] === 'sandbox' || parent[1] === 'reserve') {
    return { path, fatal: true, message: `${unknown}. Use one of ${known.join(', ')}.` };
  }
  return { path, fatal: false, message: `${unknown} is ignored.` };
}

/** `max_cost` for `max_cost_usd`: the first words of just one key. */
function abbreviated(name: string, known: string[]): string | undefined {
  const longer = known.filter((key) => name.includes('_') && key.startsWith(name));
  return longer.length === 1 ? longer[0] : undefined;
}

/** Where a key belongs that was indented too much or too little, or written with dots. */
function intendedPath(name: string, parent: Path, everyKey: string[][]): string[] | undefined {
  const homes = everyKey.filter((key) => `.${bareName(key.join('.'))}`.endsWith(`.${bareName(name)}`));
  return homes.find((key) => key[0] === parent[0]) ?? homes.find((key) => key.length === 1 || parent.length === 0);
}

function missingSpace(path: Path, text: string): UnknownKey {
  return { path, fatal: true, message: `"${oneLine(text, 60)}" is read as one word. Put a space after the colon.` };
}

function keyPaths(node: JsonSchema): string[][] {
  return Object.entries(propertiesOf(node) ?? {}).flatMap(([name, child]) => [
    [name],
    ...keyPaths(child).map((path) => [name, ...path]),
  ]);
}

function propertiesOf(node: JsonSchema): JsonSchema['properties'] {
  return node.properties ?? node.anyOf?.[0]?.properties;
}
