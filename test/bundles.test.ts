import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

/** A bundle's source, with that of every chunk that it loads at its start. */
function loadedBy(name, seen = new Set()) {
  if (seen.has(name)) return '';
  seen.add(name);
  const source = readFileSync(`dist/${name}`, 'utf8');
  const chunks = [...source.matchAll(/(?:from|import)\s*"\.\/([\w-]+\.js)"/g)];
  return source + chunks.map(([, chunk]) => loadedBy(chunk, seen)).join('');
}

// One import in a shared file is enough to bring these in. So is any use of zod's namespace as a value.
const HEAVY = {
  'the config parser': 'Invalid DateTime',
  "zod's classic API": '"ZodString"',
  "zod's translations": 'locales_exports',
};

const heavyIn = (name) => Object.keys(HEAVY).filter((part) => loadedBy(name).includes(HEAVY[part]));

test.each(['ouroboros.js', 'status.js', 'host.js', 'supervisor.js'])('%s starts without heavy libraries', (name) => {
  expect(heavyIn(name)).toEqual([]);
});

test('only the sandbox has its library', () => {
  const bundles = ['ouroboros.js', 'worker.js', 'supervisor.js', 'sandbox.js'];
  expect(bundles.filter((name) => loadedBy(name).includes('--unshare-net'))).toEqual(['sandbox.js']);
});

test('the worker has the libraries that it uses, and no translations', () => {
  expect(heavyIn('worker.js')).toEqual(['the config parser', "zod's classic API"]);
});
