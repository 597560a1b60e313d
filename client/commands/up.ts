import { UsageError } from '../../core/errors.ts';
import { reviveHost, workerReady } from '../../worker/host/ensure.ts';
import { clusterOfLiveRuns, planHost } from '../../worker/host/plan.ts';
import { runHost } from '../../worker/host/run.ts';
import { stopHost } from '../../worker/host/state.ts';
import { say, warn } from '../terminal/output.ts';

export async function up({ foreground }: { foreground?: boolean }): Promise<void> {
  if (foreground) return becomeHost();
  const { address, namespace, uiUrl, embedded } = await reviveHost(say);
  await workerReady();
  say(`The host is up, on ${embedded ? 'its own Temporal server' : `namespace "${namespace}"`} at ${address}.`);
  if (uiUrl) say(`Temporal's UI: ${uiUrl}`);
}

/** Replaces a background host, so that the service manager supervises the real one. */
async function becomeHost(): Promise<never> {
  if (process.env.OUROBOROS_ROLE) throw new UsageError('An agent may not replace the host. Leave out --foreground.');
  const plan = await planHost(clusterOfLiveRuns(warn), warn);
  await stopHost();
  process.exit(await runHost(plan, { foreground: true }));
}
