import type { Draft } from './draft.ts';
import { covering, isSecret } from './paths.ts';

/** Whether a path is the user's alone, so that taking it out of a commit must leave it on disk. */
export function sparing({ before }: Draft): (path: string) => boolean {
  const wasOutside = covering([...before.ignored, ...before.spared, ...Object.values(before.leftOut).flat()]);
  return (path) => isSecret(path) || wasOutside(path);
}
