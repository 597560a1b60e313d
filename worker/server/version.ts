import diff from 'semver/functions/diff.js';

export { default as isOlder } from 'semver/functions/lt.js';

/** Temporal changes its database's schema between minor versions, and the embedded server never migrates one. */
export function sharesSchema(a: string, b: string): boolean {
  return [null, 'patch'].includes(diff(a, b));
}
