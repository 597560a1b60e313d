import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { embeddedIPv4 } from '@anthropic-ai/sandbox-runtime/dist/sandbox/address.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import {
  type HostRule,
  hostText,
  isLoopback,
  matchesHost,
  OPEN_NETWORK,
  parseHostRule,
} from '../../../core/sandbox/hosts.ts';

/** `addresses` are the only ones that may be dialled. `entry` is the one of `sandbox.network` that would allow it. */
export type Decision = { allowed: true; addresses: string[] } | { allowed: false; entry: string | null };

export type Resolve = (host: string) => Promise<string[]>;

const WEB_PORTS = [80, 443];
/** Behind a proxy, names often do not resolve on this machine at all. */
const LOOKUP_TIMEOUT_MS = 2000;

/**
 * Decides on each connection by the addresses that its host has, so that no other spelling gets past. `forbidden` is
 * each `host:port` that no entry can allow. A host must be in its canonical spelling.
 */
export function networkRules(
  network: string[],
  forbidden: string[],
  resolve: Resolve = systemResolve,
): (host: string, port: number, isProxied: boolean) => Promise<Decision> {
  const isOpen = network.includes(OPEN_NETWORK);
  const rules = rulesOf(network.filter((entry) => entry !== OPEN_NETWORK));
  const endpoints = rulesOf(forbidden);
  const guard = createResolvedAddressGuard();
  // The guard passes whatever is given as an address, so each is checked as if a name had resolved to it.
  const isThisMachine = (address: string): boolean => !guard.permits('name', address, 0);
  const addressesOf = async (host: string, isProxied: boolean): Promise<string[]> => {
    if (isIP(host)) return [host];
    if (isLoopback(host)) return ['127.0.0.1', '::1'];
    const found = resolve(host).catch(() => []);
    return isProxied ? Promise.race([found, sleep(LOOKUP_TIMEOUT_MS, [], { ref: false })]) : found;
  };

  return async (host, port, isProxied) => {
    const exact = hostText({ host: isLoopback(host) ? 'localhost' : host, port });
    const matching = rules.filter((rule) => matchesHost(rule, host, port));
    const isListedWithPort = matching.some((rule) => rule.port === port && !rule.host.startsWith('*'));
    if (endpoints.some((endpoint) => matchesHost(endpoint, host, port))) return { allowed: false, entry: null };
    // A name that is not allowed is not looked up, since a lookup is itself a message.
    if (!isOpen && matching.length === 0) {
      return { allowed: false, entry: WEB_PORTS.includes(port) && !isLoopback(host) && !isIP(host) ? host : exact };
    }

    const addresses = await addressesOf(host, isProxied);
    const spellings = [host, ...addresses, ...addresses.flatMap((address) => embeddedIPv4(address) ?? [])];
    const isLocal = addresses.some(isThisMachine);
    const sharesHost = await Promise.all(
      endpoints.map(async (endpoint) => {
        const known = [endpoint.host, ...(await addressesOf(endpoint.host, isProxied))];
        return known.some((each) => spellings.includes(each) || (isLocal && isIP(each) && isThisMachine(each)));
      }),
    );
    const neighbours = endpoints.filter((_, index) => sharesHost[index]);
    if (neighbours.some((endpoint) => endpoint.port === port)) return { allowed: false, entry: null };
    // Temporal's other ports are not known, nor what the user's proxy will make of a name.
    const mayBeTemporal =
      neighbours.length > 0 || (isProxied && !WEB_PORTS.includes(port) && endpoints.some((each) => each.port === port));
    if ((isLocal || mayBeTemporal) && !isListedWithPort) return { allowed: false, entry: exact };
    return { allowed: true, addresses };
  };
}

export function rulesOf(entries: string[]): HostRule[] {
  return entries.flatMap((entry) => parseHostRule(entry) ?? []);
}

async function systemResolve(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}
