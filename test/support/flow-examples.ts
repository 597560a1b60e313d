import { readFileSync } from 'node:fs';

const page = readFileSync(new URL('../../docs/flows.md', import.meta.url), 'utf8');

/** The manual's example flows, by the file name in their first line. */
export const EXAMPLES = Object.fromEntries(
  [...page.matchAll(/^```js\n(\/\/ (\S+)\n.*?)^```/gms)].map(([, code, name]) => [name, code]),
);

/** The arguments of the manual's command for an example. */
export function exampleCommand(name) {
  const line = page.split('\n').find((each) => each.startsWith(`ouroboros exec -f ./${name} `));
  return [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word).slice(1);
}
