import * as z from 'zod';
import { isMap } from '../../../core/is-map.ts';
import { STATUSES } from '../format/claim.ts';
import { quote } from '../format/prose.ts';

const entrySchema = z.object({
  slug: z.string().nullish(),
  new: z.string().nullish(),
  title: z.string().nullish(),
  parent: z.string().nullish(),
  status: z.enum(STATUSES).nullish(),
  component: z.boolean().nullish(),
  current: z.string().nullish(),
  negative: z.preprocess((value) => (Array.isArray(value) ? bullets(value) : value), z.string().nullish()),
  cites: z.array(z.string()).nullish(),
});

/** One claim of a fold, as `mem fold --apply` and a scribe give it. */
export type ClaimInput = z.infer<typeof entrySchema>;

export interface FoldInput {
  claims: ClaimInput[];
  folded: string[];
}

/** Keeps the valid fields of a fold, and reports the others in `problems`. */
export function parseFoldInput(value: unknown, problems: string[]): FoldInput {
  const { claims, folded } = isMap(value) ? value : ({} as Record<string, unknown>);
  if (!Array.isArray(claims) || !Array.isArray(folded)) {
    problems.push('a fold must be an object with two lists: { "claims": [...], "folded": [record ids] }');
  }
  return {
    claims: listOf(claims).flatMap((entry, index) => readEntry(entry, `claims[${index}]`, problems)),
    folded: [...new Set(listOf(folded).map((id) => (typeof id === 'string' ? id : JSON.stringify(id) || '')))],
  };
}

function readEntry(value: unknown, label: string, problems: string[]): ClaimInput[] {
  if (!isMap(value)) {
    problems.push(`${label} must be an object with "slug" or "new"`);
    return [];
  }
  const unknown = Object.keys(value).filter((key) => !Object.hasOwn(entrySchema.shape, key));
  for (const key of unknown) {
    problems.push(`${label}: unknown key ${quote(key)}; the keys are ${Object.keys(entrySchema.shape).join(', ')}`);
  }
  const issues = entrySchema.safeParse(value).error?.issues ?? [];
  const bad = new Map(issues.map(({ path, message }) => [String(path[0]), message]));
  for (const [key, message] of bad) problems.push(`${label}.${key}: ${message}`);
  return [entrySchema.parse(Object.fromEntries(Object.entries(value).filter(([key]) => !bad.has(key))))];
}

function bullets(items: unknown[]): unknown {
  return items.every((item) => typeof item === 'string') ? items.map((item) => `- ${item}`).join('\n') : items;
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
