import { liveRuns } from '../../activities/store/runs.ts';
import { scheduleIds } from '../../activities/store/schedule.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { type ClusterAccess, configuredCluster, isSameCluster, rememberedCluster } from '../cluster/access.ts';
import type { ServerBinary } from '../server/binary.ts';
import { databaseBinary } from '../server/database.ts';
import type { HostPlan } from './run.ts';

export type Report = (line: string) => void;

/** The cluster that this shell asks for. A home serves one cluster at a time, so live runs elsewhere forbid it. */
export function chosenCluster(): ClusterAccess | null {
  const wanted = configuredCluster();
  const served = rememberedCluster();
  const stranded = served ? null : liveRuns().find(({ cluster }) => cluster)?.cluster;
  if (stranded) {
    if (wanted?.address === stranded) return wanted;
    throw new UsageError(
      `This machine has live runs on the cluster at ${stranded}, and has lost its settings for it. Set TEMPORAL_ADDRESS=${stranded} and the others again.`,
    );
  }
  const work = boundWork();
  if (isSameCluster(wanted, served) || !work) return wanted;
  const setting = served
    ? `Set TEMPORAL_ADDRESS=${served.address} and TEMPORAL_NAMESPACE=${served.namespace}`
    : 'Unset TEMPORAL_ADDRESS and any Temporal profile';
  throw new UsageError(
    `This machine has ${work} on ${describe(served)}, but this shell asks for ${describe(wanted)}. ` +
      `${setting}, or ${work === 'schedules' ? 'remove those' : 'stop those runs'} first, or set another OUROBOROS_HOME.`,
  );
}

/** As `chosenCluster`, but a shell that names no cluster, such as a service's after a reboot, follows the live runs. */
export function clusterOfLiveRuns(report: Report): ClusterAccess | null {
  const served = rememberedCluster();
  const work = boundWork();
  if (!served || configuredCluster() || !work) return chosenCluster();
  report(`Using ${describe(served)}, where this machine's ${work} are.`);
  return served;
}

/** Does what may be slow or may fail, such as a download, in the command that the user is watching. */
export async function planHost(access: ClusterAccess | null, report: Report): Promise<HostPlan> {
  if (access) {
    const { prepareSharedCluster } = await import('../cluster/namespace.ts');
    return { access, cluster: await prepareSharedCluster(access) };
  }
  const [{ findServerBinary }, { keepBinary }] = await Promise.all([
    import('../server/binary.ts'),
    import('../server/kept-binary.ts'),
  ]);
  const binary = await forDatabase((last) => findServerBinary(last, report));
  // One that the user named is theirs to keep.
  if (!process.env.OUROBOROS_TEMPORAL_BIN) {
    await keepBinary(binary).catch((error) => report(`Cannot keep a copy of ${binary.path}: ${messageOf(error)}`));
  }
  return { access, binary };
}

/** Looks for a server that fits the database. If there is none and no run needs the database, any server will do. */
export async function forDatabase<T>(find: (last: ServerBinary | null) => Promise<T>): Promise<T> {
  const last = databaseBinary();
  try {
    return await find(last);
  } catch (error) {
    if (!last || liveRuns().length > 0) throw error;
    return find(null);
  }
}

/** What ties this home to the cluster that it serves. */
function boundWork(): 'live runs' | 'schedules' | null {
  if (liveRuns().length > 0) return 'live runs';
  return scheduleIds().length > 0 ? 'schedules' : null;
}

function describe(access: ClusterAccess | null): string {
  return access ? `the cluster at ${access.address} (namespace "${access.namespace}")` : 'the embedded server';
}
