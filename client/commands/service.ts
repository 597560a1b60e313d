import { installService, uninstallService } from '../../worker/service/install.ts';
import { serviceState } from '../../worker/service/state.ts';
import { say, warn } from '../terminal/output.ts';

export async function install(): Promise<void> {
  const program = await installService();
  const { manager, file, lingering } = serviceState();
  say(`Installed ${file}`);
  if (manager === 'launchd') return say('Live runs will go on when you log in after a restart.');
  if (!manager) {
    warn(`systemd does not run here, so nothing reads that unit yet. Have cron or your init run "up" with ${program}`);
  }
  if (lingering) return say('Lingering is on, so live runs will go on after a reboot without a login.');
  say("systemd runs a user's services only while that user is logged in, unless lingering is on.");
  say('For runs to go on after a reboot or a logout, turn it on: loginctl enable-linger');
}

export function uninstall(): void {
  const { file, installed } = serviceState();
  uninstallService();
  say(installed ? `Removed ${file}. A running host goes on.` : 'The service is not installed.');
}
