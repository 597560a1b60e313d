import type { Command } from 'commander';

export function addHosting(program: Command): void {
  program
    .command('up')
    .description('Start the background host, which continues interrupted runs')
    .option('--foreground', 'be the host, for a service manager')
    .action(async (options: { foreground?: boolean }) => (await import('../commands/up.ts')).up(options));

  program
    .command('down')
    .description('Stop the background host; live runs wait for "up"')
    .action(async () => (await import('../commands/down.ts')).down());

  const service = program.command('service').description('Start the host at boot, so that runs go on after a restart');
  service
    .command('install')
    .description('Write a systemd user unit, or a launchd agent')
    .action(async () => (await import('../commands/service.ts')).install());
  service
    .command('uninstall')
    .description('Remove it; a running host goes on')
    .action(async () => (await import('../commands/service.ts')).uninstall());
}
