import type { Environment } from '../../store/environment.ts';

/** The ports on which the library offers the proxy inside the sandbox, on Linux, and the hosts that need no proxy there. */
export const HTTP_PORT = 3128;
export const SOCKS_PORT = 1080;
export const OWN_LOOPBACK = 'localhost,127.0.0.1,::1,0.0.0.0';

/** What a command may do. Every path is absolute and has no symbolic link in it. All else can be read and not written. */
export interface SandboxPolicy {
  write: string[];
  /** Exceptions inside `write`. Each exists: the library would make a placeholder for one that does not. */
  readOnly: string[];
  hide: string[];
  /** Exceptions inside `hide`. */
  read: string[];
  /** Folders that look empty, and whose contents are lost when the command ends. */
  scratch: string[];
  /** Files that are shown with other text. */
  masks: { path: string; text: string }[];
  /** As `sandbox.network`. */
  network: string[];
  /** The `host:port` of each of Temporal's endpoints. */
  temporal: string[];
  /** The variables that are not passed on. */
  withheld: string[];
  env: Environment;
  /** What `PATH` and its like must be outside, where no code may come from a folder that the command can write. */
  outside: Environment & { PATH: string };
  /** A folder that does not exist yet, for the command's temporary files and the proxy's sockets. */
  temp: string;
}

/** A turn's policy, and where its harness keeps its state. */
export interface TurnSandbox extends SandboxPolicy {
  harnessHome: string;
}

/** Shell commands that `sandboxed.js` runs by their index. */
export interface StoredCommands {
  policy: SandboxPolicy;
  commands: string[];
}

/** What a harness needs inside the sandbox. */
export interface HarnessNeeds {
  home: HarnessHome;
  /** As entries of `sandbox.network`. */
  hosts: string[];
  /** The secret variables that are its own. */
  variables: string[];
  /** The places of credentials that its provider uses. */
  read: string[];
  /** The proxy variables of its settings, which the sandbox's proxy follows in its place. */
  proxies?: Environment;
}

/** The folder of a harness's settings, login and sessions. Inside the sandbox it gets one of the run's instead. */
export interface HarnessHome {
  /** The variable that names the folder. */
  variable: string;
  /** The user's own, and the one that this turn would use outside the sandbox. */
  users: string;
  source: string;
  /** The entries that are taken from `source`. */
  settings: RegExp;
  /** More files to take, by their name in the folder. */
  files?: Record<string, string>;
  login: string;
  /** The entries that tell of the user's other work, and are hidden. */
  history: RegExp;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}
