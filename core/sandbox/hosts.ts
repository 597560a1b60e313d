/** As an entry of `sandbox.network`: every host but this machine and the Temporal cluster. */
export const OPEN_NETWORK = 'open';

/** A name, `*.name` or an address, in its one canonical spelling. With no port it stands for all of them. */
export interface HostRule {
  host: string;
  port: number | null;
}

const HOST_RULE = /^(\*\.)?([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i;

/** Reads `host`, `*.host` or `[address]`, each with an optional `:port`. */
export function parseHostRule(text: string): HostRule | null {
  const [, wildcard = '', name, port] = HOST_RULE.exec(text) ?? [];
  if (!name || !URL.canParse(`http://${name}`) || Number(port) < 1 || Number(port) > 65_535) return null;
  const host = new URL(`http://${name}`).hostname.replace(/^\[|\]$|\.$/g, '');
  return { host: `${wildcard}${host}`, port: port ? Number(port) : null };
}

/** The `host:port` of a URL. Anything else has none. */
export function hostsOfUrl(url: unknown): string[] {
  if (typeof url !== 'string' || !/^(?:http|ws)s?:/i.test(url) || !URL.canParse(url)) return [];
  const { hostname, port, protocol } = new URL(url);
  return [`${hostname}:${port || (protocol.endsWith('s:') ? 443 : 80)}`];
}

export function isLoopback(host: string): boolean {
  return /^(?:(?:.*\.)?localhost|127(?:\.\d+){3}|::1)$/.test(host);
}

export function matchesHost(rule: HostRule, host: string, port: number): boolean {
  const isNamed = rule.host.startsWith('*.') ? host.endsWith(rule.host.slice(1)) : rule.host === host;
  return (isNamed || (isLoopback(rule.host) && isLoopback(host))) && (rule.port ?? port) === port;
}

export function hostText({ host, port }: HostRule): string {
  return `${host.includes(':') ? `[${host}]` : host}${port === null ? '' : `:${port}`}`;
}
