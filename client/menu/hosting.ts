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
}
