import { existsSync } from 'node:fs';
import { type Examination, examineLaunch } from '../../activities/launch/examine.ts';
import type { Findings } from '../../activities/launch/findings.ts';
import { gatherFindings } from '../../activities/launch/findings.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import type { ClusterAccess } from '../../worker/cluster/access.ts';
import { chosenCluster } from '../../worker/host/plan.ts';
import { hostState } from '../../worker/host/state.ts';
import { logFile } from '../../worker/log.ts';
import { findServerBinary } from '../../worker/server/binary.ts';
import { databaseBinary } from '../../worker/server/database.ts';
import { cachedBinary } from '../../worker/server/install.ts';
import { findPrograms } from '../../worker/server/programs.ts';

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
  return { ...examination, findings: [...examination.findings, ...server.all], sharedCluster };
}

/** Checks what this machine knows of the server, starting and installing nothing. Gives the shared cluster, if any. */
async function checkServer(findings: Findings): Promise<ClusterAccess | null> {
  const access = chosenCluster();
  const { cluster, fault } = hostState();
  if (fault) findings.add('server', 'note', `The host is in trouble: ${fault} See ${logFile('host')}.`);
  if (access) return access;
  findings.add('server', 'ok', cluster?.embedded ? `The host is up, at ${cluster.address}.` : await describeBinary());
  return null;
}

async function describeBinary(): Promise<string> {
  // With either of these, the search cannot end in a download.
  if (process.env.OUROBOROS_TEMPORAL_BIN || existsSync(cachedBinary())) {
    const { path, serverVersion } = await findServerBinary(databaseBinary(), () => {}).catch((error: unknown) => {
      throw new UsageError(messageOf(error));
    });
    return `A run starts Temporal ${serverVersion} from ${path}.`;
  }
  const [onPath] = findPrograms('temporal');
  return onPath
    ? `A run starts Temporal from ${onPath}, or installs it if that one is too old.`
    : 'The first run installs the Temporal server, which needs the network.';
}
