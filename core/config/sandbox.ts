import { hostText, isLoopback, OPEN_NETWORK, parseHostRule } from '../sandbox/hosts.ts';
import { expected } from './quantities.ts';
import type { Config } from './schema.ts';
import { flag, key, list, scalar, section, type Value } from './values.ts';

const path = scalar('a path', { type: 'string' }, (written) => {
  if (/^$|[*?\0\n]|^~[^/]|\$/.test(written.trim()))
    throw expected('a path with no glob or variable: absolute, from ~/ or from the checkout', written);
  return written.trim();
});

const variable = scalar('a name', { type: 'string' }, (written) => {
  if (/^[A-Za-z_]\w*$/.test(written)) return written;
  throw expected("a variable's name, without its value", written.replace(/=.*/s, '=...'));
});

const host = scalar('a host', { type: 'string' }, (written) => {
  const rule = parseHostRule(written.trim());
  if (!rule) throw expected(`${OPEN_NETWORK}, or a host such as example.com, *.example.com or localhost:5432`, written);
  if (isLoopback(rule.host) && rule.port === null) throw expected('a port too, as in localhost:5432', written);
  return hostText(rule);
});

export const sandboxSchema: Value<Config['sandbox']> = section(
  {
    enabled: key(flag, false, 'Run every turn, check, metric and set-up command in the sandbox.'),
    write: key(list(path), [], 'More paths that may be written.'),
    hide: key(list(path), [], 'More paths that cannot be read.'),
    read: key(list(path), [], 'Paths that may be read although they are among the usual places of credentials.'),
    env: key(list(variable), [], 'Names of secret variables to let in.'),
    network: key(
      list(host),
      [OPEN_NETWORK],
      "open, or the hosts that may be reached beside each harness's own. A service on this machine must always be listed, with its port.",
    ),
  },
  'enabled',
);
