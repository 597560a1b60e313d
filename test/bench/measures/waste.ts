import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROLES } from '../../../core/chain.ts';
import { writeFiles } from '../../support/scratch.ts';
import { homeOn } from '../builds.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { makeStage } from '../night/stage.ts';
import { median, sum } from '../samples.ts';
import { figure } from '../table.ts';
import { luckOf, wasteScript } from '../waste/script.ts';

const PATIENCE_MS = 15 * 60_000;

export async function measure({ quick }) {
  const script = wasteScript(quick);
  const seeds = quick ? [1] : [1, 2, 3];
  const [now, released, twoRoles] = await Promise.all([
    playNights(script, seeds, 'now'),
    playNights(script, seeds, 'released'),
    playNights(script, seeds, 'now', { scribe: 'critic' }),
  ]);

  function rowsOf(label, read, unit) {
    const perChange = (nights) => nights.map(({ turns, good }) => sum(turns.map(read)) / good);
    const cost = (nights) => median(perChange(nights));
    const saving = (nights) => 100 * (1 - cost(nights) / cost(released));
    const each = Object.entries({ now, released, '`scribe: critic`': twoRoles }).map(
      ([name, nights]) =>
        `${name} ${perChange(nights)
          .map((value) => figure(value))
          .join(' / ')}`,
    );
    return [
      {
        label: `${label} for each change`,
        value: cost(now),
        unit,
        others: { twoRoles: cost(twoRoles), released: cost(released) },
        beside: each,
      },
      {
        label: `${label} saved`,
        value: saving(now),
        unit: '%',
        atLeast: 35,
        others: { twoRoles: saving(twoRoles) },
      },
    ];
  }
  const iterations = (nights) => median(nights.map(({ outcomes }) => outcomes.length));
  return [
    ...rowsOf('Turns', () => 1),
    ...rowsOf('Prompt bytes', ({ bytes }) => bytes),
    {
      label: `Iterations for ${script.tasks.length} changes`,
      value: iterations(now),
      others: { twoRoles: iterations(twoRoles), released: iterations(released) },
      beside: [`now ${describe(now)}`, `released ${describe(released)}`],
    },
  ];
}

async function playNights(script, seeds, build, settings = {}) {
  const home = await homeOn(build);
  const nights = [];
  for (const seed of seeds) {
    const stage = makeStage(script);
    writeFiles(stage.folder, luckOf(seed));
    const run = ouroborosOn(stage, home, { config: { ...script.config, ...settings }, charter: script.charter });
    await run.command('run');
    await run.when(() => run.view()?.stopped, PATIENCE_MS);
    const { good, broken } = await stage.landed();
    const { iterations } = run.view();
    if (good < script.tasks.length || broken > 0 || iterations.at(-1).ruled.verdict !== 'done_accepted')
      throw new Error(`Seed ${seed} did not play out on ${build}.\n${(await run.command('logs')).stdout}`);
    nights.push({ good, turns: turnsOf(stage), outcomes: iterations.map(outcomeOf) });
  }
  return nights;
}

function turnsOf({ folder }) {
  const lines = readFileSync(join(folder, 'prompts'), 'utf8').trim().split('\n');
  return lines.map((line) => line.split(' ')).map(([role, bytes]) => ({ role, bytes: Number(bytes) }));
}

function outcomeOf({ ruled: { outcome, findings } }) {
  if (outcome === 'kept') return outcome;
  return `${outcome} for ${findings.some(({ kind }) => kind === 'metric_worse') ? 'the metric' : 'the tests'}`;
}

/** Where the iterations and the bytes of all these nights went. */
function describe(nights) {
  const outcomes = nights.flatMap((night) => night.outcomes);
  const counts = [...new Set(outcomes)].map((each) => `${outcomes.filter((other) => other === each).length} ${each}`);
  const turns = nights.flatMap((night) => night.turns);
  const size = (role) => median(turns.filter((turn) => turn.role === role).map(({ bytes }) => bytes));
  const sizes = ROLES.map((role) => `${role} ${figure(size(role))}`);
  return `in all nights ${counts.join(', ')}, with median prompt bytes of ${sizes.join(', ')}`;
}
