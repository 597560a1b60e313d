import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { HARNESS_NAMES } from '../../../activities/agents/harness/registry.ts';
import { configJsonSchema } from '../../../core/config/json-schema.ts';
import { parseConfig } from '../../../core/config/parse.ts';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const schema = configJsonSchema(HARNESS_NAMES);
const page = read('docs/config.md');

/** Each key that holds a value, with its default. A key with none is required. */
function leaves(node, path = '') {
  const properties = node.properties ?? node.items?.properties ?? node.anyOf?.[0].properties;
  if (!properties || path === 'limits.reserve' || path.endsWith('.fallback')) {
    return [[path, 'default' in node ? node.default : 'required']];
  }
  const prefix = path && `${path}${node.items ? '[]' : ''}.`;
  return Object.entries(properties).flatMap(([name, child]) => leaves(child, prefix + name));
}

test('docs/config.schema.json is current (node scripts/config-schema.mjs writes it)', () => {
  expect(JSON.parse(read('docs/config.schema.json'))).toEqual(schema);
});

test('the JSON Schema takes what users write, and flags a mistyped key', () => {
  const editor = z.fromJSONSchema(schema);
  expect(editor.safeParse(parse(read('test/fixtures/settings/config.yml'))).error).toBeUndefined();
  expect(
    editor.safeParse({ checks: ['npm test'], stop: null, limits: { reserve: { pi: '80%' } } }).error,
  ).toBeUndefined();
  expect(editor.safeParse({ stop: { max_iteration: 5 } }).success).toBe(false);
});

test('docs/config.md lists every key with its default, and no other', () => {
  const rows = [...page.matchAll(/^\| `([\w.[\]*]+)` +\| (required|`.+?`) +\|/gm)].flatMap(([, key, cell]) => {
    const keys = key.includes('*') ? ['actor', 'critic', 'scribe'].map((role) => key.replace('*', role)) : [key];
    return keys.map((name) => [name, parse(cell.replaceAll('`', ''))]);
  });
  expect(Object.fromEntries(rows)).toEqual(Object.fromEntries(leaves(schema)));
});

test('the examples of docs/config.md load with no note', () => {
  const examples = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
  expect(examples).not.toEqual([]);
  for (const text of examples) expect(parseConfig(text, { file: 'c.yml', harnesses: HARNESS_NAMES }).notes).toEqual([]);
});
