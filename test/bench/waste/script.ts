import { fileURLToPath } from 'node:url';
import { diceOf } from '../../chaos/dice.ts';

const AGENT = fileURLToPath(new URL('claude.mjs', import.meta.url));

const NOISE = 0.05;
const DOUBLED = 1 / 20;
const FLAKY = 1 / 5;
const DRAWS = 2000;

/** Prints the next line of a list that lies outside the repository, where no revert reaches. */
const draw = (list) => `echo >> ../${list}.used; sed -n "$(wc -l < ../${list}.used)p" ../${list}`;

const PROJECT = {
  'test.sh': `for file in $(grep -rl broken changes); do echo "FAIL $file drops the last item"; exit 1; done
[ "$(${draw('flakes')})" = pass ] || { echo 'FAIL the server test: connection reset'; exit 1; }
`,
  'bench.sh': `${draw('readings')}\n`,
  'changes/.keep': '',
};

export function wasteScript(quick) {
  const [count, nearlyRight] = quick ? [3, 2] : [12, 6];
  const charter = `# Goal: the planned changes

## Mission
Write changes 1 to ${count}, each as a file in changes/. Correctness comes first, and the program must not get slower.

## Done criteria
- [ ] Every change is written

## Constraints
No new dependency.

## Horizon ladder
- **short-term:** polish the changes.
`;
  const config = {
    checks: [{ name: 'tests', run: 'sh test.sh' }],
    metric: { run: 'sh bench.sh', goal: 'min' },
    limits: { backoff: [0] },
    stop: { on_done_accepted: 1, max_iterations: 5 * count },
  };
  const tasks = Array.from({ length: count }, (_, at) => `Write change ${at + 1}`);
  return { agent: AGENT, project: PROJECT, tasks, nearlyRight, charter, config };
}

/** What each run of the benchmark and of the tests will meet, in order. No change moves the true time, 100. */
export function luckOf(seed) {
  const random = diceOf(seed).fraction;
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const list = (line) => `${Array.from({ length: DRAWS }, line).join('\n')}\n`;
  return {
    readings: list(() => (100 * (1 + NOISE * normal()) * (random() < DOUBLED ? 2 : 1)).toFixed(1)),
    flakes: list(() => (random() < FLAKY ? 'fail' : 'pass')),
  };
}
