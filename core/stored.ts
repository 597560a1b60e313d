import { UsageError } from './errors.ts';
import { isMap } from './is-map.ts';

/** The version of every stored format. A format that changes other than by a new field gets a number of its own. */
export const FORMAT_VERSION = 1;

/** `name` is the file, or whatever else holds the data. */
export function refuseNewer(name: string, data: unknown, key = 'version'): void {
  const version = isMap(data) ? data[key] : undefined;
  if (typeof version !== 'number' || version <= FORMAT_VERSION) return;
  throw new UsageError(
    `${name} is from a newer Ouroboros: it has format ${version}, and this one reads ${FORMAT_VERSION}. Upgrade to read it.`,
  );
}
