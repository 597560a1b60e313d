import type { RunView } from '../../core/journal/view.ts';
import type { Environment } from '../store/environment.ts';
import { GitHub } from './github/client.ts';
import { canWrite, readComments } from './github/comments.ts';
import { readJobs } from './github/jobs.ts';
import { findDestination } from './remote.ts';

/** Whether a stopped run's pull request has since got a writer's comment, or red CI. It journals nothing. */
export async function hasNewFeedback(root: string, base: string, view: RunView, env: Environment): Promise<boolean> {
  const { pullRequest: pull, feedback } = view;
  if (pull?.state !== 'open' || pull.number === null || pull.head === null) return false;
  const { github: found } = await findDestination(root, base, env);
  if (!found) return false;
  const github = new GitHub(found.repository, env);
  if (pull.ci !== 'failed' && (await readJobs(github, pull.head)).some(({ result }) => result === 'failed'))
    return true;
  const unseen = (await readComments(github, pull.number)).filter(({ id }) => !feedback.some((item) => item.id === id));
  for (const author of new Map(unseen.map(({ author }) => [author?.login, author])).values())
    if (await canWrite(github, author)) return true;
  return false;
}
