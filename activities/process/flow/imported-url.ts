/** The URL of a file that a flow imports by its path. `null` for a package or one of Node's modules. */
export function importedUrl(specifier: string, parent: string): string | null {
  return /^(\.{0,2}\/|file:)/.test(specifier) ? new URL(specifier, parent).href : null;
}
