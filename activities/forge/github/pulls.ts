import * as z from 'zod/mini';
import { textOrNull } from '../../../core/fields.ts';
import { hasStatus } from '../problem.ts';
import type { GitHub } from './client.ts';

const pullSchema = z.pipe(
  z.object({
    number: z.number(),
    html_url: z.string().check(z.regex(/^https?:\/\/[!-~]{1,300}$/)),
    state: z.enum(['open', 'closed']),
    // A list has no `merged`.
    merged_at: textOrNull,
    body: textOrNull,
    head: z.object({ sha: z.string().check(z.regex(/^[0-9a-f]{40,64}$/)) }),
    base: z.object({ ref: z.string() }),
  }),
  z.transform(({ number, html_url, state, merged_at, body, head, base }) => ({
    ...{ number, url: html_url, body: body?.replaceAll('\r\n', '\n') ?? '', head: head.sha, base: base.ref },
    state: merged_at ? ('merged' as const) : state,
  })),
);
export type Pull = z.infer<typeof pullSchema>;

/** A branch, in the repository of `owner`, which may be a fork. */
export interface Head {
  owner: string;
  branch: string;
}

export function readPull(github: GitHub, number: number): Promise<Pull> {
  return github.get(`pulls/${number}`, pullSchema);
}

/** The branch's open pull request, or else its latest. */
export async function findPull(github: GitHub, { owner, branch }: Head): Promise<Pull | null> {
  const pulls = await github.list('pulls', pullSchema, { query: { head: `${owner}:${branch}`, state: 'all' } });
  return pulls.find(({ state }) => state === 'open') ?? pulls.sort((a, b) => b.number - a.number)[0] ?? null;
}

/** If the branch has an open one already, as when an answer was lost, that one is returned. */
export async function openPull(
  github: GitHub,
  head: Head,
  fields: { base: string; title: string; body: string; draft?: true },
): Promise<Pull> {
  try {
    return await github.send('POST', 'pulls', { ...fields, head: `${head.owner}:${head.branch}` }, pullSchema);
  } catch (error) {
    const existing = hasStatus(error, 422) ? await findPull(github, head) : null;
    if (existing?.state === 'open') return existing;
    // Some plans have no drafts.
    if (fields.draft && hasStatus(error, 422)) return openPull(github, head, { ...fields, draft: undefined });
    throw error;
  }
}

export function setBase(github: GitHub, number: number, base: string): Promise<Pull> {
  return github.send('PATCH', `pulls/${number}`, { base }, pullSchema);
}

export function setBody(github: GitHub, number: number, body: string): Promise<Pull> {
  return github.send('PATCH', `pulls/${number}`, { body }, pullSchema);
}
