import * as z from 'zod/mini';
import { numberOrNull, textOrNull } from '../../../core/fields.ts';
import { hasStatus } from '../problem.ts';
import type { GitHub } from './client.ts';

/** `null` for an account that was deleted. */
const authorSchema = z.nullish(z.object({ login: z.string(), type: textOrNull }));
export type Author = z.infer<typeof authorSchema>;

export interface Comment {
  /** Unique among all three kinds. */
  id: string;
  author: Author;
  body: string;
  /** For a comment on the diff: `path:line`, and the lines up to there. */
  place: string | null;
  hunk: string | null;
}

const said = { id: z.number(), user: authorSchema, body: textOrNull };
const reviewSchema = z.object({ ...said, state: z.string() });
const onDiffSchema = z.object({
  ...said,
  path: z.string(),
  line: numberOrNull,
  original_line: numberOrNull,
  diff_hunk: textOrNull,
  pull_request_review_id: numberOrNull,
});

/** Reviews, comments on the diff, and the conversation. An approval asks for nothing, and a draft is not said yet. */
export async function readComments(github: GitHub, number: number): Promise<Comment[]> {
  const reviews = await github.list(`pulls/${number}/reviews`, reviewSchema);
  const onDiff = await github.list(`pulls/${number}/comments`, onDiffSchema);
  const conversation = await github.list(`issues/${number}/comments`, z.object(said));
  const withdrawn = reviews.flatMap(({ id, state }) => (state === 'PENDING' || state === 'DISMISSED' ? id : []));
  const comment = (kind: string, { id, user, body }: (typeof conversation)[number]): Comment => ({
    ...{ id: `${kind}-${id}`, author: user, body: body?.trim() ?? '' },
    ...{ place: null, hunk: null },
  });
  return [
    ...reviews
      .filter(({ state }) => state === 'CHANGES_REQUESTED' || state === 'COMMENTED')
      .map((review) => comment('review', review)),
    ...onDiff
      .filter((each) => !withdrawn.includes(each.pull_request_review_id ?? 0))
      .map((each) => ({
        ...comment('diff', each),
        place: [each.path, each.line ?? each.original_line].filter(Boolean).join(':'),
        hunk: each.diff_hunk,
      })),
    ...conversation.map((each) => comment('comment', each)),
  ].filter(({ body }) => body !== '');
}

/** Asks the forge. `author_association` does not tell: a member or a collaborator may have read access only. */
export async function canWrite(github: GitHub, author: Author): Promise<boolean> {
  if (!author || author.type === 'Bot') return false;
  try {
    const path = `collaborators/${encodeURIComponent(author.login)}/permission`;
    // The role "maintain" is given as "write", and "triage" as "read".
    const { permission } = await github.get(path, z.object({ permission: z.string() }));
    return permission === 'admin' || permission === 'write';
  } catch (error) {
    // GitHub tells this only to an account that can push.
    if (hasStatus(error, 403, 404)) return false;
    throw error;
  }
}
