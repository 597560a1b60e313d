import type { Boot } from '../data.ts';
import { recall, remember } from './remembered.ts';

/**
 * Keeps the tokens for this browser's later visits, and returns the one that acts, if it has been given. The address
 * bar is left with the one that only reads, so that a copied link gives no control.
 */
export function takeTokens(access: Boot['access']): string | null {
  if (!access) return null;
  const url = new URL(location.href);
  const given = url.searchParams.get('token');
  const control = given !== access.read ? given : recall('read') === access.read ? recall('control') : null;
  if (remember('control', control ?? '') && remember('read', access.read)) {
    url.searchParams.set('token', access.read);
    history.replaceState(null, '', url);
  }
  return control || null;
}

/** Where the browser keeps nothing, the address bar is left with the token that acts. */
export function isInAddress(token: string): boolean {
  return new URLSearchParams(location.search).get('token') === token;
}

/** For a link with no token, or with that of an earlier `view`. */
export function retryWithKeptToken(): void {
  const url = new URL(location.href);
  const kept = recall('read');
  if (!kept || kept === url.searchParams.get('token')) return;
  url.searchParams.set('token', kept);
  location.replace(url);
}
