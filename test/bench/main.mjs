// `npm run bench`. The measures run under vitest, which reads TypeScript and clears up after each of them.
import { parseArgs } from 'node:util';
import { startVitest } from 'vitest/node';
import { MEASURES } from './names.mjs';

const { names, quick, write } = readArguments();
await startVitest('test', [], {
  watch: false,
  include: ['test/bench/all.measures.ts'],
  disableConsoleIntercept: true,
  reporters: ['dot'],
  testTimeout: 0,
  provide: { bench: { names, quick, write } },
});

function readArguments() {
  try {
    const flag = { type: 'boolean', default: false };
    const { values, positionals } = parseArgs({ options: { quick: flag, write: flag }, allowPositionals: true });
    const all = Object.keys(MEASURES);
    const unknown = positionals.find((name) => !all.includes(name));
    if (unknown !== undefined) throw new Error(`"${unknown}" is not a measure. Choose from: ${all.join(', ')}.`);
    if (values.quick && values.write) throw new Error('--write records only full-size figures. Leave out --quick.');
    if (process.platform !== 'linux') throw new Error('The benchmarks read /proc, so they need Linux.');
    const wanted = (name) => (positionals.length > 0 ? positionals.includes(name) : !MEASURES[name].slow);
    return { ...values, names: all.filter(wanted) };
  } catch (error) {
    console.error(`${error.message}\nUsage: npm run bench -- [NAME...] [--quick] [--write]`);
    process.exit(2);
  }
}
