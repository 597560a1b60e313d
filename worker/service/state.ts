import { existsSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { digest } from '../../activities/store/digest.ts';
import { homePath } from '../../activities/store/home.ts';

export interface ServiceState {
  /** `null` on a Linux that systemd does not run, such as most containers. */
  manager: 'systemd' | 'launchd' | null;
  /** Each home has a service of its own. */
  name: string;
  file: string;
  installed: boolean;
  /** Whether systemd starts the user's services at boot and keeps them after logout. `null` without systemd. */
  lingering: boolean | null;
}

export function serviceState(): ServiceState {
  const name = `ouroboros-${digest(homePath(), 8)}`;
  if (process.platform === 'darwin') {
    const file = join(homedir(), 'Library', 'LaunchAgents', `${name}.plist`);
    return { manager: 'launchd', name, file, installed: existsSync(file), lingering: null };
  }
  const file = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user', `${name}.service`);
  const unit = { name, file, installed: existsSync(file) };
  if (!existsSync('/run/systemd/system')) return { manager: null, ...unit, lingering: null };
  return { manager: 'systemd', ...unit, lingering: existsSync(join('/var/lib/systemd/linger', userInfo().username)) };
}
