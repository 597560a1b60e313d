// `npm run chaos`. The night runs under vitest, which reads TypeScript and clears up after it.
import { spawnSync } from 'node:child_process';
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

// The mounts and processes of these namespaces end with the test, however it ends. The shell reaps the orphans.
const NAMESPACES = ['--mount', '--pid', '--fork', '--kill-child', '--mount-proc', 'sh', '-c', '"$@"; exit', 'sh'];
const mayMount = process.env.CHAOS_IN_NAMESPACES === '1';

if (!mayMount && spawnSync('unshare', [...NAMESPACES, 'true']).status === 0) {
  const env = { ...process.env, CHAOS_IN_NAMESPACES: '1' };
  process.exit(spawnSync('unshare', [...NAMESPACES, ...process.argv], { env, stdio: 'inherit' }).status ?? 1);
}

await startVitest('test', [], {
  watch: false,
  include: ['test/chaos/night.chaos.ts'],
  disableConsoleIntercept: true,
  testTimeout: 0,
  provide: { chaos: { ...chaos, mayMount } },
});
