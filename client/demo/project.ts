/** The repository that the demo begins with: examples of what is wanted, a way to score them, and no working code. */
export const PROJECT: Record<string, string> = {
  'package.json': '{ "name": "slug", "type": "module" }\n',
  'slug.js': 'export function slug(title) {\n  return title;\n}\n',
  'examples.json': `${JSON.stringify(
    {
      hello: 'hello',
      'Hello, World!': 'hello-world',
      '  Two   spaces ': 'two-spaces',
      'Top 10 tips': 'top-10-tips',
      'Salt & Pepper': 'salt-and-pepper',
      'R&D': 'r-and-d',
      "Don't panic": 'dont-panic',
      'Crème brûlée': 'creme-brulee',
      'São Paulo': 'sao-paulo',
      Straße: 'strasse',
    },
    null,
    2,
  )}\n`,
  'score.js': `import { readFileSync } from 'node:fs';
import { slug } from './slug.js';

const examples = Object.entries(JSON.parse(readFileSync('examples.json', 'utf8')));
const right = examples.filter(([title, wanted]) => slug(title) === wanted).length;
console.log('Percent right:', (100 * right) / examples.length);
if (process.argv.includes('--all') && right < examples.length) process.exit(1);
`,
};

export const CHARTER = `# Goal: A slug for any title

## Mission

Turn page titles into clean URL slugs, as a library function and a command. Correct for real titles first, small second.

## Done criteria

- [ ] The function has tests, and they pass
  - check: \`node slug.test.js\`
- [ ] Every example title gets the right slug
  - check: \`node score.js --all\`
- [ ] A command prints the slug, and the README shows it

## Constraints

No dependencies.

## Question policy

Choose what reads best in a URL.

## Quality bar

General rules only: no special case for an example.
`;

/** JSON is YAML, and needs no quoting rules of its own for the paths. */
export function configFor(agent: string[]): string {
  const role = JSON.stringify({ harness: 'command', command: agent });
  return `run: demo
roles:
  actor: ${role}
  critic: ${role}
  scribe: ${role}
checks: [{ name: tests, run: node slug.test.js }]
metric: { run: node score.js, goal: max, margin: 0 }
protect: [examples.json, score.js]
report: { notify: none }
stop: { on_done_accepted: 1, max_iterations: 6 }
`;
}
