// The only way into the sandbox. It is built apart, with the library, and loaded only by a process that needs it.
//
// The library's manager is not used: it waits 100 ms for a relay that outlives a killed supervisor, searches the working
// directory at each start, and opens shared folders for writing.

import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { wrapCommandWithSandboxLinux } from '@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { isLoopback } from '../../../core/sandbox/hosts.ts';
import { commandLine } from '../../../core/shell.ts';
import type { Environment } from '../../store/environment.ts';
import { isExecutable } from '../../store/files.ts';
import { builtFile } from '../../store/installation.ts';
import type { Invocation } from '../turn.ts';
import { rulesOf } from './network-rules.ts';
import { HTTP_PORT, isWithin, OWN_LOOPBACK, type SandboxPolicy, SOCKS_PORT } from './policy.ts';
import { startProxy } from './proxy.ts';
import type { Tally } from './refusals.ts';

type Command = Omit<Invocation, 'stdin'>;

/** These would steer the programs that build the sandbox, so they are set only once it stands. */
const SET_INSIDE = /^(?:PATH|LD_\w+|DYLD_\w+|GCONV_PATH|LOCPATH|BASH_ENV|ENV|SSH2?_CLIENT|SOCAT_\w+)$/;
const SHELL_STATE = /^(?:BASH_FUNC_|SHELLOPTS$|BASHOPTS$)/;

const DEVICES = ['/dev/stdout', '/dev/stderr', '/dev/null', '/dev/tty', '/dev/dtracehelper', '/dev/autofs_nowait'];

/**
 * Gives the command that runs this one inside the sandbox, with `inside` added to its environment there. The proxy
 * lives in this process, whose own `PATH`, `TMPDIR` and working directory are changed. The caller removes `policy.temp`.
 */
export async function confine(
  { file, args, env }: Command,
  policy: SandboxPolicy,
  tally: Tally,
  inside: Environment = {},
): Promise<Command> {
  const tmp = join(policy.temp, 'tmp');
  mkdirSync(policy.temp, { mode: 0o700 });
  mkdirSync(tmp);
  // The library takes these from the process, and leaves placeholders in its working directory.
  Object.assign(process.env, { PATH: policy.outside.PATH, TMPDIR: policy.temp, CLAUDE_CODE_TMPDIR: tmp });
  process.chdir('/');

  const passed = Object.entries({ ...env, ...policy.env }).filter(
    ([name]) => !policy.withheld.includes(name) && !SHELL_STATE.test(name),
  );
  const late = {
    ...Object.fromEntries(passed.filter(([name]) => SET_INSIDE.test(name))),
    ...{ TMPDIR: tmp, TMP: tmp, TEMP: tmp, CLAUDE_CODE_TMPDIR: tmp, NODE_USE_ENV_PROXY: '1' },
    ...inside,
  };
  const run = (direct: string): string[] => [
    ...Object.entries({ ...late, NO_PROXY: direct, no_proxy: direct }).map(([name, value]) =>
      commandLine('export', `${name}=${value}`),
    ),
    // npm's own setting, which names the user's proxy, would win over the usual variables.
    'export npm_config_proxy="$HTTP_PROXY" npm_config_https_proxy="$HTTP_PROXY" npm_config_noproxy="$NO_PROXY"',
    commandLine('exec', '--', file, ...args),
  ];
  // The library's own cover for a file gives an error, on which some tools give up. An empty file does not.
  const emptied = policy.hide.filter(
    (path) =>
      statSync(path, { throwIfNoEntry: false })?.isFile() &&
      !policy.hide.some((other) => other !== path && isWithin(path, other)),
  );
  const shared = {
    ...(await startProxy(policy, env, tally)),
    needsNetworkRestriction: true,
    maskedFileBinds: [...policy.masks, ...emptied.map((path) => ({ path, text: '' }))].map(({ path, text }, index) => {
      const fakePath = join(policy.temp, `mask-${index}`);
      writeFileSync(fakePath, text, { mode: 0o600 });
      return { realPath: path, fakePath };
    }),
    readConfig: {
      denyOnly: [...policy.hide.filter((path) => !emptied.includes(path)), ...policy.scratch],
      allowWithinDeny: policy.read,
    },
    writeConfig: { allowOnly: [...DEVICES, tmp, ...policy.write], denyWithinAllow: policy.readOnly },
    binShell: findProgram('bash', policy),
  };
  const wrapped =
    process.platform === 'linux'
      ? await wrapCommandWithSandboxLinux({
          ...shared,
          command: [...relays(policy), ...run(OWN_LOOPBACK)].join('\n'),
          bwrapPath: findProgram('bwrap', policy),
          socatPath: findProgram('socat', policy),
          seccompConfig: { applyPath: socketFilter() },
          // It would search the working directory for files to protect. The policy names them.
          ripgrepConfig: { command: 'true' },
        })
      : // Seatbelt has no private loopback: to allow a test server would be to allow Temporal too.
        wrapCommandWithSandboxMacOS({ ...shared, command: run('').join('\n'), allowPty: true });
  const early = Object.fromEntries(passed.filter(([name]) => !SET_INSIDE.test(name)));
  return { file: '/bin/sh', args: ['-c', `exec ${wrapped}`], env: { ...early, PATH: policy.outside.PATH } };
}

/** Shell lines that offer each listed service of the machine on the sandbox's own loopback, and wait until all listen. */
function relays(policy: SandboxPolicy): string[] {
  const listed = rulesOf(policy.network).flatMap(({ host, port }) => (port && isLoopback(host) ? port : []));
  const ports = [...new Set(listed)].filter((port) => port !== HTTP_PORT && port !== SOCKS_PORT);
  const relay = (port: number): string =>
    commandLine(
      findProgram('socat', policy),
      `TCP4-LISTEN:${port},fork,reuseaddr,backlog=128`,
      `PROXY:127.0.0.1:localhost:${port},proxyport=${HTTP_PORT}`,
    );
  return [
    ...ports.map((port) => `(${relay(port)} </dev/null >/dev/null 2>&1 &)`),
    'await_relays() {',
    'local tries sockets file kind count',
    'for ((tries = 0; tries < 500; tries++)); do',
    // This counts the sandbox's own sockets. Listing them would search the whole machine's table.
    '  sockets=0',
    '  for file in /proc/net/sockstat*; do',
    '    while read -r kind _ count _; do [[ $kind == TCP* ]] && ((sockets += count)); done <"$file"',
    '  done',
    `  ((sockets >= ${[HTTP_PORT, SOCKS_PORT, ...ports].length})) && break`,
    '  sleep 0.002',
    'done',
    '}',
    'await_relays',
  ];
}

/** Without it the library would go on, and leave every Unix socket open: Docker's, the SSH agent's, the desktop's. */
function socketFilter(): string {
  const file = builtFile(`apply-seccomp-${process.arch}`);
  if (!isExecutable(file)) throw new Error(`The sandbox needs ${file}, which exists only for x64 and arm64.`);
  return file;
}

function findProgram(name: string, { outside }: SandboxPolicy): string {
  const found = outside.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(isExecutable);
  if (!found) throw new Error(`The sandbox needs "${name}", which is not on PATH.`);
  return found;
}
