// `npm run chaos`. The night runs under vitest, which reads TypeScript and clears up after it.
import { parseArgs } from 'node:util';
import { startVitest } from 'vitest/node';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    faults: { type: 'string', default: '200' },
    json: { type: 'string', default: '.cache/chaos.json' },
  },
});
for (const name of ['seed', 'faults']) {
  if (!/^\d+$/.test(values[name])) {
    console.error(`--${name} takes a whole number, and "${values[name]}" is not one.`);
    process.exit(2);
  }
}

await startVitest('test', [], {
  watch: false,
  include: ['test/chaos/night.chaos.ts'],
  disableConsoleIntercept: true,
  testTimeout: 0,
  provide: { chaos: { seed: Number(values.seed), faults: Number(values.faults), json: values.json } },
});
