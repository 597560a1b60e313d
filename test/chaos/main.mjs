// `npm run chaos`. The night runs under vitest, which reads TypeScript and clears up after it.
import { parseArgs } from 'node:util';
import { startVitest } from 'vitest/node';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    faults: { type: 'string', default: '200' },
    minutes: { type: 'string', default: '600' },
    json: { type: 'string', default: '.cache/chaos.json' },
  },
});
const chaos = { json: values.json };
for (const name of ['seed', 'faults', 'minutes']) {
  if (!/^\d+$/.test(values[name])) {
    console.error(`--${name} takes a whole number, and "${values[name]}" is not one.`);
    process.exit(2);
  }
  chaos[name] = Number(values[name]);
}

await startVitest('test', [], {
  watch: false,
  include: ['test/chaos/night.chaos.ts'],
  disableConsoleIntercept: true,
  testTimeout: 0,
  provide: { chaos },
});
