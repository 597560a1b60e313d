import * as z from 'zod/mini';
import { flagOrFalse, textOrNull } from '../../core/fields.ts';

/** Where workflows run. It holds no secret, so it may be printed and stored. */
export const clusterSchema = z.object({
  address: z.string(),
  namespace: z.string(),
  uiUrl: textOrNull,
  embedded: z.boolean(),
  /** Whether the namespace knows our search attributes. Where it does not, a workflow must set none. */
  searchAttributes: flagOrFalse,
});
export type Cluster = z.infer<typeof clusterSchema>;

/** A shared cluster of which only the address is known, which is enough to connect to it. */
export function clusterAt({ address, namespace }: Pick<Cluster, 'address' | 'namespace'>): Cluster {
  return { address, namespace, uiUrl: null, embedded: false, searchAttributes: false };
}

/** All of type Keyword. */
export const SEARCH_ATTRIBUTES: readonly string[] = [
  'OuroborosRun',
  'OuroborosRepository',
  'OuroborosFlow',
  'OuroborosState',
  'OuroborosVerdict',
  'OuroborosOwner',
  'OuroborosHost',
];
