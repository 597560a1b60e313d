/** Where workflows run. It holds no secret, so it may be printed and stored. */
export interface Cluster {
  address: string;
  namespace: string;
  uiUrl: string | null;
  embedded: boolean;
  /** Whether the namespace knows our search attributes. Where it does not, a workflow must set none. */
  searchAttributes: boolean;
}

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
