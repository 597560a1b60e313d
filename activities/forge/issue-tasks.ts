// Which issues become tasks. A label is a writer's word that the text, as it then stood, is work to be done.
import { taskOfIssue } from '../../core/backlog/issue-task.ts';
import type { Task } from '../../core/backlog/task.ts';
import { describeSecret, findCredentials } from '../../core/redact.ts';
import { secretsIn } from '../../core/secrets/variables.ts';
import { oneLine } from '../../core/text.ts';
import type { Environment } from '../store/environment.ts';
import { GitHub, type Repository } from './github/client.ts';
import { type Author, canWrite } from './github/comments.ts';
import { type Issue, readLabelledIssues } from './github/issues.ts';
import { findIssueRepository } from './remote.ts';

export interface IssueTasks {
  repository: Repository;
  tasks: Task[];
  /** `reason` is one or more sentences, with none of the issue's own text. */
  passedOver: { number: number; reason: string }[];
}

const PATIENCE_MS = 60_000;
const RELABEL = 'To take it, read it, then remove the label and add it again.';

/** Throws a `ForgeError` when the issues or their history cannot be read. */
export async function readIssueTasks(root: string, label: string, env: Environment): Promise<IssueTasks> {
  const repository = await findIssueRepository(root, env);
  const github = new GitHub(repository, env, { patience: PATIENCE_MS });
  const known = new Map<string, boolean>();
  const isWriter = async (who: Author): Promise<boolean> => {
    const key = `${who?.type}/${who?.login}`;
    const answer = known.get(key) ?? (await canWrite(github, who));
    known.set(key, answer);
    return answer;
  };
  const found: IssueTasks = { repository, tasks: [], passedOver: [] };
  const secrets = secretsIn(env);
  for (const issue of await readLabelledIssues(github, label)) {
    const doubt = await doubtAbout(issue, label, isWriter);
    const task = doubt ? null : taskOfIssue(issue);
    const secret = task && describeSecret(`${task.title}\n${task.description}`, secrets, findCredentials);
    if (task && !secret) found.tasks.push(task);
    else {
      const reason = doubt ? `${doubt} ${RELABEL}` : `Its text would be committed, and it holds ${secret}`;
      found.passedOver.push({ number: issue.number, reason });
    }
  }
  return found;
}

/** Why the issue cannot be trusted, or `null`. What cannot be told counts against it. */
async function doubtAbout(
  { timeline, edits, lastEditedAt }: Issue,
  label: string,
  isWriter: (who: Author) => Promise<boolean>,
): Promise<string | null> {
  const labelled = timeline.nodes.findLast((event) => event.label?.name.toLowerCase() === label.toLowerCase());
  if (!labelled) return 'GitHub does not say who labelled it.';
  if (!(await isWriter(labelled.actor))) return `It was labelled by ${stranger(labelled.actor)}.`;

  // Within one second the order is unknown.
  const isSince = ({ at }: { at: string }): boolean => at >= labelled.at;
  const ofBody = lastEditedAt && isSince({ at: lastEditedAt }) ? (edits?.nodes.filter(isSince) ?? []) : null;
  if (ofBody && (ofBody.length === 0 || edits?.pageInfo.hasNextPage))
    return 'It was edited after it was labelled, and GitHub does not say by whom.';
  const ofTitle = timeline.nodes.filter((event) => !event.label && isSince(event));
  for (const [part, changes] of Object.entries({ title: ofTitle, body: ofBody ?? [] })) {
    for (const { actor } of changes)
      if (!(await isWriter(actor))) return `After it was labelled, its ${part} was edited by ${stranger(actor)}.`;
  }
  return null;
}

function stranger(who: Author): string {
  if (!who) return 'an account that has been deleted';
  const login = oneLine(who.login, 60);
  return who.type === 'Bot' ? `the bot ${login}` : `${login}, who cannot write to the repository`;
}
