import { executionsOf, sizesOf } from '../../support/histories.ts';
import { startCluster } from '../../support/team.ts';
import { instantAgent } from '../agents/instant.ts';
import { homeOn, sideBySide } from '../builds.ts';
import { expectKept } from '../iterations.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { makeSite } from '../site.ts';
import { figure } from '../table.ts';

/** Longer than a run waits before it publishes, so that, as in a real run, other machines are told of each turn. */
const TURN_MS = 3000;
const KINDS_SHOWN = 6;

/** These are sizes and not times, so the builds run together. */
export async function measure({ quick }) {
  return sideBySide(await Promise.all(['now', 'released'].map((build) => rowsOn(build, quick ? 2 : 12))));
}

async function rowsOn(build, iterations) {
  const [own, cluster] = [await homeOn(build), await startCluster()];
  const shared = await homeOn(build, { TEMPORAL_ADDRESS: cluster.address });
  try {
    const [embedded, onCluster] = await Promise.all([
      historyOf(own, iterations, own.client),
      historyOf(shared, iterations, () => cluster.client),
    ]);
    return [
      { ...embedded, label: 'Temporal history of an iteration', atMost: 28 },
      { ...onCluster, label: 'Temporal history of an iteration, on a shared cluster', atMost: 28 },
    ];
  } finally {
    await cluster.end();
  }
}

/** The mean over a whole launch of three roles and a check, with its opening, its closing and each continue-as-new. */
async function historyOf(home, iterations, connect) {
  const site = makeSite();
  instantAgent(site, TURN_MS);
  const run = ouroborosOn(site, home, { config: { checks: ['true'] } });
  await run.command('run', '--max-iterations', String(iterations));
  await run.when(() => run.view()?.stopped, 60_000 * iterations);
  expectKept(run, iterations);
  const [client, { workflowId }] = [await connect(), run.view().temporal];
  await client.workflow.getHandle(workflowId).result();

  const sizes = sizesOf(await executionsOf(client, workflowId));
  const kB = (some) => some.reduce((total, { bytes }) => total + bytes, 0) / 1000 / iterations;
  const largest = [...new Set(sizes.map(({ kind }) => kind))]
    .map((kind) => [kind, kB(sizes.filter((size) => size.kind === kind))])
    .sort(([, one], [, other]) => other - one)
    .slice(0, KINDS_SHOWN)
    .map(([kind, size]) => `${kind} ${figure(size, 'kB')}`);
  return { value: kB(sizes), unit: 'kB', beside: [figure(sizes.length / iterations, 'events'), largest.join(', ')] };
}
