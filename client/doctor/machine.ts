import { probeDetected } from '../../activities/agents/resolve-chains.ts';
import { describeNotifications } from '../../activities/alerts/channels.ts';
import type { Examination } from '../../activities/launch/examine.ts';
import { type Finding, type Findings, gatherFindings } from '../../activities/launch/findings.ts';
import { damagedFiles } from '../../activities/store/damage-log.ts';
import type { Environment } from '../../activities/store/environment.ts';
import { accountLabel, agentLabel, ROLES, type Role } from '../../core/chain.ts';
import { criticIsScribe } from '../../core/config/roles.ts';
import { messageOf } from '../../core/errors.ts';
import type { ClusterAccess } from '../../worker/cluster/access.ts';
import { clusterAt } from '../../worker/cluster/cluster.ts';
import { serviceState } from '../../worker/service/state.ts';
import type { MachineExamination } from '../launch/check-server.ts';

const TIMEOUT_MS = 5000;

/** The checks that `doctor` adds to a launch's: harnesses, cluster, boot service and alerts. */
export async function describeMachine(examination: MachineExamination, env: Environment): Promise<Finding[]> {
  const findings = gatherFindings();
  await describeHarnesses(examination, findings);
  if (examination.sharedCluster) await reachCluster(examination.sharedCluster, findings);
  describeService(findings);
  findings.add(
    'server',
    'note',
    ...damagedFiles().map(({ text }) => `${text} To dismiss this, delete the file that was set aside.`),
  );
  if (examination.config) {
    const { ok, text } = describeNotifications(examination.config, env, examination.place.origin);
    findings.add('notifications', ok ? 'ok' : 'note', text);
  }
  return findings.all;
}

async function describeHarnesses({ resolved, probe, config }: Examination, findings: Findings): Promise<void> {
  const used = resolved?.probes ?? [];
  const others = (await probeDetected(probe)).filter(
    ({ entry }) => !used.some(({ agent }) => agent.harness === entry.harness),
  );
  for (const { entry, version, state, payer } of [...used, ...others]) {
    const name = [accountLabel(entry), version ?? entry.command?.[0]].filter(Boolean).join(' ');
    const stateLabels = {
      ready: 'ready',
      missing: 'not installed',
      logged_out: 'logged out',
      unsupported: 'not usable',
    };
    // A harness that a role needs has already been reported as a fault.
    findings.add('harness', 'ok', `${name} is ${stateLabels[state]}${payer ? `, paid by ${payer}` : ''}.`);
  }
  if (!resolved) return;
  const withoutAgent = (role: Role): string =>
    role === 'scribe' && config && criticIsScribe(config) ? 'the critic' : 'rules';
  const roles = ROLES.map(
    (role) => `${role}: ${resolved.chains[role].map(agentLabel).join(', then ') || withoutAgent(role)}`,
  );
  findings.add('harness', 'ok', roles.join('; '));
}

async function reachCluster({ address, namespace }: ClusterAccess, findings: Findings): Promise<void> {
  const { connect, unreachable } = await import('../../worker/cluster/connect.ts');
  const cluster = clusterAt({ address, namespace });
  try {
    const client = await connect(cluster);
    await client
      .withDeadline(Date.now() + TIMEOUT_MS, () => client.workflowService.describeNamespace({ namespace }))
      .catch((error: unknown) => Promise.reject(unreachable(cluster, error)))
      .finally(() => client.connection.close());
    findings.add('server', 'ok', `The cluster at ${address} answers, and has the namespace "${namespace}".`);
  } catch (error) {
    findings.add('server', 'fault', messageOf(error));
  }
}

function describeService(findings: Findings): void {
  const { manager, installed, lingering, file } = serviceState();
  const note = (message: string): void => findings.add('service', 'note', message);
  if (!manager) note('systemd does not run here, so after a reboot a run waits for "ouroboros up".');
  else if (!installed)
    note('After a reboot a run waits for "ouroboros up". To have it go on: ouroboros service install');
  else if (lingering === false)
    note('The service runs only while you are logged in. To fix that: loginctl enable-linger');
  else findings.add('service', 'ok', `Runs go on after a reboot, through ${file}.`);
}
