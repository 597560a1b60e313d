/** Compares dotted versions. A prerelease, as in `1.2.0-beta.1`, comes before its release. */
export function isOlder(version: string, than: string): boolean {
  const sortable = (text: string): string => (text.includes('-') ? text.replace('-', ' a') : `${text} b`);
  return sortable(version).localeCompare(sortable(than), 'en', { numeric: true }) < 0;
}

/** Temporal changes its database's schema between minor versions, and the embedded server never migrates one. */
export function sharesSchema(a: string, b: string): boolean {
  return a.split('.', 2).join('.') === b.split('.', 2).join('.');
}
