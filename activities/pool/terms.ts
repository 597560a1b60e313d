import picomatch from 'picomatch';
import type { RunView } from '../../core/journal/view.ts';

/** What a worker's operator allows. */
export interface Terms {
  /** Globs over a repository's address. */
  allow: string[];
  slots: number;
  /** How long this worker may be silent before its runs go to another. */
  timeoutMs: number;
  steerable: boolean;
  cluster: Omit<RunView['temporal'], 'workflowId'>;
}

/** `repo` must be a plain address. A `*` stops at a slash, unless it is the whole glob. */
export function isAllowed({ allow }: Pick<Terms, 'allow'>, repo: string): boolean {
  return allow.some((glob) => glob === '*' || picomatch.isMatch(repo, glob, { dot: true, nonegate: true }));
}
