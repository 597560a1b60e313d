import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import { hostname } from 'node:os';

/** Access control for `--host`. `null` without it: the server listens only on loopback. */
export type Access = { host: string; token: string } | null;

export function accessFor(host: string | undefined): Access {
  return host === undefined ? null : { host, token: randomBytes(18).toString('base64url') };
}

/**
 * Whether a Host header names this machine, to prevent DNS rebinding. Any port is allowed, because a tunnel changes it.
 */
export function isOwnHost(access: Access, header: string | undefined): boolean {
  const [, bracketed, plain] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/.exec(header?.toLowerCase() ?? '') ?? [];
  const name = bracketed ?? plain ?? '';
  if (['localhost', '127.0.0.1', '::1'].includes(name)) return true;
  if (!access) return false;
  // A network adds its own domain to the machine's name: box.local, box.example.ts.net.
  const firstLabel = (text: string): string | undefined => text.toLowerCase().split('.')[0];
  return isIP(name) !== 0 || name === access.host.toLowerCase() || firstLabel(name) === firstLabel(hostname());
}

export function hasToken(access: Access, given: string | null): boolean {
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  return !access || timingSafeEqual(hash(given ?? ''), hash(access.token));
}
