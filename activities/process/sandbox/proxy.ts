import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { isIP, type LookupFunction } from 'node:net';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import { createMuxProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mux-proxy.js';
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
  shouldBypassParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createSocksProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/socks-proxy.js';
import { hostsOfUrl, hostText } from '../../../core/sandbox/hosts.ts';
import type { Environment } from '../../store/environment.ts';
import { networkRules } from './network-rules.ts';
import type { SandboxPolicy } from './policy.ts';
import type { Tally } from './refusals.ts';

/** Where the command finds the proxy: a socket on Linux, and elsewhere a port, which other users could reach too. */
export type ProxyAddress = { httpSocketPath: string; socksSocketPath: string } | PortAddress;
type PortAddress = { httpProxyPort?: number; socksProxyPort?: number; proxyAuthToken: string };

/** Starts the command's only way to the network, in this process. It goes through the user's own proxy, if `env` has one. */
export async function startProxy(policy: SandboxPolicy, env: Environment, tally: Tally): Promise<ProxyAddress> {
  const variable = (name: string): string => env[name] || env[name.toUpperCase()] || '';
  const parentProxy = resolveParentProxy({
    http: variable('http_proxy'),
    https: variable('https_proxy') || variable('http_proxy'),
    noProxy: variable('no_proxy'),
  });
  // Spoken to directly, the user's proxy would connect to anything.
  const parents = [parentProxy?.httpUrl, parentProxy?.httpsUrl].flatMap((url) => hostsOfUrl(url?.href));
  const unlisted = parents.filter((parent) => !policy.network.includes(parent));
  const decide = networkRules(policy.network, [...policy.temporal, ...unlisted]);
  const checked = new Map<string, string[]>();

  const filter = async (port: number, written: string): Promise<boolean> => {
    const host = isValidHost(written) && canonicalizeHost(written);
    if (!host) return false;
    const target = hostText({ host, port });
    const decision = await decide(host, port, Boolean(parentProxy && !shouldBypassParentProxy(parentProxy, host)));
    if (!decision.allowed) tally.refuse('network', target, decision.entry);
    else {
      tally.connections++;
      checked.set(target, decision.addresses);
    }
    return decision.allowed;
  };
  // A name is not looked up again, since the second answer could differ from the one that was checked.
  const lookupFor =
    (port: number): LookupFunction =>
    (name, { all }, done) => {
      const addresses = checked.get(hostText({ host: canonicalizeHost(name) ?? name, port })) ?? [];
      const found = addresses.map((address) => ({ address, family: isIP(address) }));
      setImmediate(() => {
        if (!found[0]) done(Object.assign(new Error(`getaddrinfo ENOTFOUND ${name}`), { code: 'ENOTFOUND' }), []);
        else if (all) done(null, found);
        else done(null, found[0].address, found[0].family);
      });
    };

  const proxyAuthToken = process.platform === 'linux' ? undefined : randomBytes(16).toString('hex');
  const options = { filter, lookupFor, parentProxy, proxyAuthToken };
  const socks = createSocksProxyServer(options);
  const mux = createMuxProxyServer({
    httpServer: createHttpProxyServer(options),
    handleSocksConnection: socks.handleConnection,
  });
  await mux.listenHttpBackend();
  const socket = `${policy.temp}/proxy.sock`;
  await once(proxyAuthToken ? mux.server.listen(0, '127.0.0.1') : mux.server.listen(socket), 'listening');
  if (!proxyAuthToken) return { httpSocketPath: socket, socksSocketPath: socket };
  return { httpProxyPort: mux.getPort(), socksProxyPort: mux.getPort(), proxyAuthToken };
}
