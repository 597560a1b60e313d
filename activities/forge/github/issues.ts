// Through GraphQL, because REST does not say who edited an issue's body. One answer also holds both the text and its
// history, so no edit can fall between reading the two.
import * as z from 'zod/mini';
import { MAX_TASKS } from '../../../core/backlog/task.ts';
import { textOrNull } from '../../../core/fields.ts';
import { ForgeError } from '../problem.ts';
import type { GitHub } from './client.ts';

/** Unlike REST's, this list holds no pull requests. */
const QUERY = `query LabelledIssues($owner: String!, $name: String!, $label: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    viewerPermission
    issues(labels: [$label], states: [OPEN], orderBy: { field: CREATED_AT, direction: ASC }, first: 50, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        number url title body lastEditedAt
        edits: userContentEdits(first: 100) {
          pageInfo { hasNextPage }
          nodes { at: editedAt actor: editor { ...Who } }
        }
        timeline: timelineItems(last: 100, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]) {
          nodes {
            ... on LabeledEvent { at: createdAt actor { ...Who } label { name } }
            ... on RenamedTitleEvent { at: createdAt actor { ...Who } }
          }
        }
      }
    }
  }
}
fragment Who on Actor { login type: __typename }`;

/** In UTC and to the second, so they compare as text. */
const time = z.string();
const change = { at: time, actor: z.nullable(z.object({ login: z.string(), type: textOrNull })) };

const issueSchema = z.object({
  number: z.int(),
  url: z.string(),
  title: z.string(),
  body: z.string(),
  lastEditedAt: z.nullable(time),
  /** Of the body. */
  edits: z.nullable(z.object({ pageInfo: z.object({ hasNextPage: z.boolean() }), nodes: z.array(z.object(change)) })),
  /** The latest labellings and, with no `label`, changes of the title. Oldest first. */
  timeline: z.object({ nodes: z.array(z.object({ ...change, label: z.optional(z.object({ name: z.string() })) })) }),
});
export type Issue = z.infer<typeof issueSchema>;

const pageSchema = z.object({
  repository: z.object({
    /** `null` for an app's token, as in GitHub Actions. */
    viewerPermission: textOrNull,
    issues: z.object({
      pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: textOrNull }),
      nodes: z.array(issueSchema),
    }),
  }),
});
type Page = z.infer<typeof pageSchema>;

/** The open issues that have the label, oldest first. */
export async function readLabelledIssues(github: GitHub, label: string): Promise<Issue[]> {
  const { owner, name } = github.repository;
  const issues = new Map<number, Issue>();
  for (let after: string | null = null; ; ) {
    const page: Page = await github.query(QUERY, { label, after }, pageSchema);
    const { repository } = page;
    if (repository.viewerPermission === 'READ' || repository.viewerPermission === 'TRIAGE') {
      const text = `The account that gh is logged in to cannot write to ${owner}/${name}, so GitHub does not tell it who can. Log in with one that can, or set GH_REPO to another repository.`;
      throw new ForgeError('blocked', text);
    }
    const { nodes, pageInfo } = repository.issues;
    const before = issues.size;
    for (const issue of nodes) issues.set(issue.number, issue);
    if (issues.size > MAX_TASKS)
      throw new ForgeError('blocked', `A backlog holds up to ${MAX_TASKS} tasks, and more issues have this label.`);
    if (!pageInfo.hasNextPage || issues.size === before) return [...issues.values()];
    after = pageInfo.endCursor;
  }
}
