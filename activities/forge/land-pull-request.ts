import { UsageError } from '../../core/errors.ts';
import type { PullRequestState } from '../../core/forge/state.ts';
import { resumeWithPullRequests } from '../../core/journal/facts/task-pull-requests.ts';
import { formatSpan } from '../../core/text.ts';
import { ownEnvironment } from '../store/environment.ts';
import { readView, viewOf } from '../store/journal.ts';
import type { Landing, LandRequest } from '../workspace/land/landing.ts';
import { Session } from './session.ts';
import { updatePullRequest } from './update.ts';

/** A rate limit that ends within this time is waited out. */
const PATIENCE_MS = 2 * 60_000;

/** `land --pr`. `landing` is `null` when a problem came before it. Bad input is a `UsageError`. */
export async function landPullRequest(
  request: LandRequest & { signal: AbortSignal },
): Promise<{ landing: Landing | null; pull: PullRequestState }> {
  const { run: source, env = ownEnvironment(), signal, unattended, ...options } = request;
  const { root, view } = 'runId' in source ? { root: source.origin, view: viewOf(source) } : source;
  if (view.task) {
    const backlog = readView(view.task.runId);
    const command = backlog && resumeWithPullRequests(backlog);
    throw new UsageError(`A task's pull request is kept by its backlog, under --pr${command ? `: ${command}` : '.'}`);
  }
  let landing: Landing | null = null;
  const pull = await Session.hold({ source, root, view, env, signal, attended: !unattended }, async (session) => {
    await updatePullRequest(session, {
      ...{ ...options, asked: true, patience: PATIENCE_MS, signal },
      onWait: (ms) => options.onProgress?.(`Waiting ${formatSpan(ms)} for the rate limit to end`),
      onLanded: (landed) => {
        landing = landed;
      },
    });
  });
  return { landing, pull };
}
