import { closeLaunch } from '../activities/launch/close.ts';
import { type LaunchPlan, prepareLaunch } from '../activities/launch/prepare.ts';
import { viewOf } from '../activities/store/journal.ts';
import type { Launch } from '../activities/store/launch.ts';
import type { Cluster } from './cluster/cluster.ts';
import { ensureHost } from './host/ensure.ts';
import type { Report } from './host/plan.ts';

/** Starts a run on this machine: the host, the launch, and last its workflow. */
export async function startRun(plan: LaunchPlan, report: Report): Promise<Launch> {
  // Temporal's client takes as long to load as the server takes to start.
  const [cluster] = await Promise.all([ensureHost(report), import('./cluster/start-workflow.ts')]);
  return startRunOn(cluster, plan);
}

/** For a caller whose host is up. */
export async function startRunOn(cluster: Cluster, plan: LaunchPlan): Promise<Launch> {
  const { startWorkflow } = await import('./cluster/start-workflow.ts');
  const launch = await prepareLaunch(plan, cluster);
  try {
    await startWorkflow(launch, viewOf(launch), cluster);
  } catch (error) {
    await closeLaunch(launch, { reason: 'lost' });
    throw error;
  }
  return launch;
}
