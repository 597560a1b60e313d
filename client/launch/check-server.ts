import { alreadyLiveText, type Examination, examineLaunch } from '../../activities/launch/examine.ts';
import type { Finding, Findings } from '../../activities/launch/findings.ts';
import { gatherFindings } from '../../activities/launch/findings.ts';
import { viewOf } from '../../activities/store/journal.ts';
import { liveRuns } from '../../activities/store/runs.ts';
import { needLine } from '../../core/alerts/conditions.ts';
import { lostNeed } from '../../core/journal/facts/outage.ts';
import type { ClusterAccess } from '../../worker/cluster/access.ts';
import { chosenCluster, forDatabase } from '../../worker/host/plan.ts';
import { serviceOf } from '../../worker/host/run-service.ts';
import { hostState } from '../../worker/host/state.ts';
import { installedBinary } from '../../worker/server/binary.ts';

export interface MachineExamination extends Examination {
  /** `null` is the embedded server. */
  sharedCluster: ClusterAccess | null;
}

/** A launch's checks, and the server's. */
export async function examineWithServer(...args: Parameters<typeof examineLaunch>): Promise<MachineExamination> {
  const server = gatherFindings();
  const [examination, sharedCluster] = await Promise.all([
    examineLaunch(...args),
    server.attempt('server', () => checkServer(server)),
  ]);
  const findings = [...withLostRuns(examination.findings), ...server.all];
  return { ...examination, findings, sharedCluster };
}

/** A launch that cannot go on is not in the way of `run`, which closes it first. */
function withLostRuns(findings: Finding[]): Finding[] {
  return findings.map((finding) => {
    const launch = liveRuns().find(({ run }) => finding.message === alreadyLiveText(run));
    const outage = launch && serviceOf(launch).outage;
    if (!launch || outage?.kind !== 'lost') return finding;
    return { check: 'run', level: 'note', message: needLine(lostNeed({ ...viewOf(launch), outage })) };
  });
}

/** Checks what this machine knows of the server, starting and installing nothing. Gives the shared cluster, if any. */
async function checkServer(findings: Findings): Promise<ClusterAccess | null> {
  const access = chosenCluster();
  const { cluster, fault } = hostState();
  if (fault) findings.add('server', 'note', fault);
  if (access) return access;
  findings.add('server', 'ok', cluster?.embedded ? `The host is up, at ${cluster.address}.` : await describeBinary());
  return null;
}

async function describeBinary(): Promise<string> {
  const binary = await forDatabase(installedBinary);
  if (binary) return `A run starts Temporal ${binary.serverVersion} from ${binary.path}.`;
  return 'The first run installs the Temporal server, which needs the network.';
}
