import { BlockList, isIP } from 'node:net';
import { UsageError } from '../../core/errors.ts';

type Variables = Partial<Record<string, string>>;

export const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY', 'no_proxy', 'NO_PROXY'];

/** No proxy can reach this machine's loopback. */
const NEVER_PROXIED = ['localhost', '127.0.0.0/8', '::1'];

/**
 * The URL of the proxy that these variables name for an address, which may hold a password. The libraries that do
 * this read only `process.env`, and the host does not have the launching shell's.
 */
export function proxyFor({ protocol, hostname, port }: URL, env: Variables): string | null {
  const read = (name: string): string => (env[name] || env[name.toUpperCase()] || '').trim();
  const name = protocol === 'https:' ? 'https_proxy' : 'http_proxy';
  const [proxy, host] = [read(name), hostname.replace(/^\[|\]$/g, '')];
  const exempt = [
    ...NEVER_PROXIED,
    ...read('no_proxy')
      .toLowerCase()
      .split(/[\s,]+/),
  ];
  if (!proxy || exempt.some((entry) => covers(entry, host, port || (protocol === 'https:' ? '443' : '80'))))
    return null;
  const url = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return new URL(url).href;
  throw new UsageError(
    `${name.toUpperCase()} should be a URL like http://proxy:3128, and is not. Fix it, or use NO_PROXY.`,
  );
}

/** `fetch`, through the proxy if there is one. */
export async function fetchThrough(proxy: string | null, url: URL, init: RequestInit = {}): Promise<Response> {
  if (!proxy) return fetch(url, init);
  const undici = await import('undici');
  // Plain HTTP is not tunnelled, since most proxies allow CONNECT only to port 443.
  const dispatcher = new undici.ProxyAgent({ uri: proxy, proxyTunnel: false });
  // Node's own fetch takes only a dispatcher of the undici version that it was built with.
  return undici.fetch(url, { ...(init as object), dispatcher }) as Promise<unknown> as Promise<Response>;
}

/** An entry of NO_PROXY is `*`, a range of addresses, or a host or domain with an optional port. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [network = '', bits] = entry.split('/');
  if (bits !== undefined && isIP(network)) {
    const family = isIP(network) === 4 ? 'ipv4' : 'ipv6';
    if (!/^\d+$/.test(bits) || Number(bits) > (family === 'ipv4' ? 32 : 128)) return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const name = (isIP(entry) ? entry : entry.replace(new RegExp(`:${port}$`), '')).replace(/^\*?\.|[[\]]/g, '');
  return name !== '' && (host === name || host.endsWith(`.${name}`));
}
