import { oneLine } from '../../core/text.ts';
import { remoteGit } from '../pool/remote.ts';
import { note } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { tryGit } from '../workspace/git/command.ts';
import { branchRef } from '../workspace/git/refs.ts';
import type { BaseBranch } from '../workspace/land/base.ts';
import { launchEnvironment } from '../workspace/sandbox/outside.ts';

const TIMEOUT_MS = 30_000;
/** After a slow fetch the run works this many times as long before the next. */
const SLOW_MS = 5000;
const WORK_PER_FETCH = 20;
const QUIETLY = [
  '--quiet',
  '--no-tags',
  '--no-write-fetch-head',
  '--no-recurse-submodules',
  '--no-auto-gc',
  '--refmap=',
];

/** The launching shell has the user's ssh agent. No helper may open a window to ask for a password either. */
const UNATTENDED = { GIT_ASKPASS: 'false', SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' };

interface Upstream {
  remote: string;
  theirs: string;
  ours: string;
}

/** By launch. */
const notBefore = new Map<string, number>();

/** Updates the remote-tracking branch of the base, if it has one, and no other ref. A failure is only reported. */
export async function fetchBase(launch: Launch, n: number, base: BaseBranch, signal?: AbortSignal): Promise<void> {
  const upstream = await upstreamOf(launch.dir, base);
  const startedAt = Date.now();
  if (!upstream || startedAt < (notBefore.get(launch.id) ?? 0)) return;
  const env = launch.lease ? process.env : { ...(await launchEnvironment(launch.runId)), ...UNATTENDED };
  const { problem } = await remoteGit(launch.dir, fetchArguments(upstream), TIMEOUT_MS, signal, env);
  signal?.throwIfAborted();
  const took = Date.now() - startedAt;
  if (took > SLOW_MS) notBefore.set(launch.id, Date.now() + took * WORK_PER_FETCH);
  if (!problem) return;
  const text = `${base.name} could not be fetched from ${upstream.remote}, so the run follows what this repository has of it, and tries again later. ${oneLine(problem, 300)}`;
  note(launch, { type: 'notice', kind: 'fetch_failed', n, text, restore: null }, 'fetch-failed');
}

/** The same before there is a launch to report a failure to. */
export async function fetchUpstream(dir: string, base: BaseBranch, env: NodeJS.ProcessEnv): Promise<void> {
  const upstream = await upstreamOf(dir, base);
  if (upstream) await remoteGit(dir, fetchArguments(upstream), TIMEOUT_MS, undefined, { ...env, ...UNATTENDED });
}

function fetchArguments({ remote, theirs, ours }: Upstream): string[] {
  return ['fetch', ...QUIETLY, '--', remote, `+${theirs}:${ours}`];
}

async function upstreamOf(dir: string, { name, ref }: BaseBranch): Promise<Upstream | null> {
  const format = '--format=%(upstream:remotename) %(upstream:remoteref) %(upstream)';
  const listed = await tryGit(dir, ['for-each-ref', format, branchRef(name)]);
  // A pool's clone may have the base only as a remote-tracking branch.
  const [remote, theirs, ours] = listed ? listed.split(' ') : ['origin', branchRef(name), ref];
  return remote && theirs && ours?.startsWith('refs/remotes/') ? { remote, theirs, ours } : null;
}
