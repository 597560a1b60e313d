import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';

export interface AccessOptions {
  /** The address to listen on, in place of loopback. */
  host?: string;
  control?: boolean;
  /** `report.url`, which may be a proxy's. */
  publicUrl?: string | null;
}

/** The tokens are only ever in this process's memory, and in what it prints. */
export interface Access {
  host: string | null;
  publicUrl: URL | null;
  /** `null` when reading needs no token. */
  read: string | null;
  /** `null` when the page is read-only. This one also reads. */
  control: string | null;
}

export function accessFor({ host, control, publicUrl }: AccessOptions): Access {
  const token = (): string => randomBytes(18).toString('base64url');
  return {
    host: host ?? null,
    publicUrl: publicUrl ? new URL(publicUrl) : null,
    read: control || host !== undefined ? token() : null,
    control: control ? token() : null,
  };
}

/**
 * Whether a Host header names this machine, to prevent DNS rebinding. Any port is allowed, because a tunnel changes it.
 */
export function isOwnHost({ host, publicUrl }: Access, header: string | undefined): boolean {
  const [, bracketed, plain] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/.exec(header?.toLowerCase() ?? '') ?? [];
  const name = bracketed ?? plain ?? '';
  if (['localhost', '127.0.0.1', '::1', publicUrl?.hostname].includes(name)) return true;
  if (host === null) return false;
  // A network adds its own domain to the machine's name: box.local, box.example.ts.net.
  const firstLabel = (text: string): string | undefined => text.toLowerCase().split('.')[0];
  return isIP(name) !== 0 || name === host.toLowerCase() || firstLabel(name) === firstLabel(hostname());
}

export function mayRead({ read, control }: Access, given: string | null): boolean {
  return read === null || matches(read, given) || matches(control, given);
}

/** Why an action is refused, or `null`. The token must be in a header, which a link or a form cannot set. */
export function whyNotAllowed(
  { control, publicUrl }: Access,
  { authorization, origin, host }: IncomingHttpHeaders,
): string | null {
  if (!matches(control, /^Bearer (.+)$/.exec(authorization ?? '')?.[1] ?? null))
    return 'This needs the token that "ouroboros view --control" printed.';
  const isOwn = [`http://${host}`, `https://${host}`, publicUrl?.origin].includes(origin ?? '');
  return isOwn ? null : 'Only the page itself may act on the run.';
}

function matches(token: string | null, given: string | null): boolean {
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  return token !== null && timingSafeEqual(hash(given ?? ''), hash(token));
}
