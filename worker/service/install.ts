import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { commandFolder } from '../../activities/store/command-shim.ts';
import { writeWhole } from '../../activities/store/files.ts';
import { homeFolder } from '../../activities/store/home.ts';
import { hostEnvironment } from '../host/environment.ts';
import { stageBuild } from '../host/stage.ts';
import { logFile } from '../log.ts';
import { launchdAgent, systemdUnit } from './definitions.ts';
import { serviceState } from './state.ts';

/** Variables that no service manager sets and that stay valid after a reboot, unlike those of a login session. */
const LASTING = /^(?:PATH|XDG_\w+_HOME|DEVELOPER_DIR|NODE_EXTRA_CA_CERTS|(?:OUROBOROS|GIT|SSL_CERT)_\w+)$/;

/**
 * Writes the service's files, which is all that enabling it takes, so it works with no session to call systemctl in.
 * It runs the home's own `ouroboros`, which follows upgrades and outlives npx's cache; that path is returned.
 */
export async function installService(): Promise<string> {
  await stageBuild();
  const program = join(commandFolder(), 'ouroboros');
  const { manager, name, file } = serviceState();
  // Through sh, since systemd refuses a program whose path has a quote in it.
  const service = { name, command: ['/bin/sh', program, 'up', '--foreground'], env: variables(), log: logFile('host') };
  homeFolder('logs');
  writeWhole(file, manager === 'launchd' ? launchdAgent(service) : systemdUnit(service), { mode: 0o644 });
  if (manager !== 'launchd') {
    const link = enablingLink(file);
    mkdirSync(dirname(link), { recursive: true });
    rmSync(link, { force: true });
    symlinkSync(file, link);
  }
  return program;
}

export function uninstallService(): void {
  const { file } = serviceState();
  for (const path of [enablingLink(file), file]) rmSync(path, { force: true });
}

function enablingLink(unit: string): string {
  return join(dirname(unit), 'default.target.wants', basename(unit));
}

/** No key goes in: others can read a unit. A cluster's keys are in the home. */
function variables(): Record<string, string> {
  const lasting = Object.entries(hostEnvironment()).filter(([name]) => LASTING.test(name));
  const binary = process.env.OUROBOROS_TEMPORAL_BIN;
  return { ...Object.fromEntries(lasting), ...(binary && { OUROBOROS_TEMPORAL_BIN: resolve(binary) }) };
}
