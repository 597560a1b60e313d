import { isMap } from '../is-map.ts';
import type { Config } from './schema.ts';

/** Applies to `current` what changed between two versions of its file. Other values set by flags stay. */
export function withChanges(current: Config, before: Config, after: Config): Config {
  return merge(current, before, after) as Config;
}

/** The keys whose values differ, such as `stop.after`. */
export function changedKeys(before: unknown, after: unknown, path: string[] = []): string[] {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  if (!isMap(before) || !isMap(after)) return [path.join('.')];
  return Object.keys({ ...before, ...after }).flatMap((key) => changedKeys(before[key], after[key], [...path, key]));
}

function merge(current: unknown, before: unknown, after: unknown): unknown {
  if (JSON.stringify(before) === JSON.stringify(after)) return current;
  if (!isMap(current) || !isMap(before) || !isMap(after)) return after;
  return Object.fromEntries(Object.keys(after).map((key) => [key, merge(current[key], before[key], after[key])]));
}
