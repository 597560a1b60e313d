import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { listFolder, readText } from '../../activities/store/files.ts';
import { log } from '../log.ts';

const inhibit = (what: string): string[] => [
  'systemd-inhibit',
  `--what=${what}`,
  '--who=Ouroboros',
  '--why=A run is live',
];

/** Returns a switch that keeps the machine from sleeping while it is on. */
export function wakeLock(): (on: boolean) => void {
  // A session with no seat may not block sleep, but may still block idleness.
  const commands =
    process.platform === 'darwin' ? [['caffeinate', '-i', '-s']] : [inhibit('sleep:idle'), inhibit('idle')];
  let holder: ChildProcess | null = null;
  return (on) => {
    if (!on) {
      holder?.stdin?.end();
      holder = null;
    }
    const [program, ...args] = commands[0] ?? [];
    if (!on || holder || !program || process.env.OUROBOROS_KEEP_AWAKE === '0') return;
    // `cat` ends with its input, so the lock cannot outlive the host, however that ends.
    // Not execa, which would add 7 MB to the waiting host.
    const child = spawn(program, [...args, 'cat'], { stdio: ['pipe', 'ignore', 'ignore'] });
    holder = child;
    child.on('error', () => {});
    child.on('close', (code) => {
      if (holder !== child) return;
      holder = null;
      if (code) commands.shift();
      if (commands.length === 0) log('warn', 'Cannot keep this machine awake', { program, code });
    });
  };
}

/** Whether the machine runs on its battery. `false` where that is unknown. */
export function onBattery(): boolean {
  try {
    if (process.platform !== 'darwin') return onLinuxBattery('/sys/class/power_supply');
    return execFileSync('/usr/bin/pmset', ['-g', 'batt'], { encoding: 'utf8' }).includes("'Battery Power'");
  } catch {
    return false;
  }
}

export function onLinuxBattery(supplies: string): boolean {
  return listFolder(supplies).some((name) => {
    const read = (file: string): string | undefined => readText(join(supplies, name, file))?.trim();
    // A mouse's battery has the scope "Device".
    return read('type') === 'Battery' && read('scope') !== 'Device' && read('status') === 'Discharging';
  });
}
