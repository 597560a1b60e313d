import type { Command } from 'commander';
import { examples } from './options.ts';

export function addHosting(program: Command): void {
  program
    .command('up')
    .description('Start the background host, which continues interrupted runs')
    .option('--foreground', 'run the host in this process, for a service manager')
    .action(async (options) => (await import('../commands/up.ts')).up(options));

  program
    .command('down')
    .description('Stop the background host; live runs are interrupted until "up"')
    .action(async () => (await import('../commands/down.ts')).down());

  program
    .command('worker')
    .description("Serve a pool's runs on a shared cluster, with this machine's logins")
    .requiredOption('--pool <name>', 'the pool to serve')
    .requiredOption('--allow <url-glob...>', 'the repositories that it may clone, work in and push to')
    .option('--slots <n>', 'how many runs it works on at once (default: 1)')
    .option('--lease <duration>', 'how long it may be silent before another worker takes over (default: 1m)')
    .option('--no-steering', 'refuse steering messages, and charters that are not in the repository')
    .addHelpText('after', examples('worker --pool night --allow "git@example.com:team/*" --slots 4'))
    .action(async (options) => (await import('../commands/worker.ts')).worker(options));

  const service = program.command('service').description('Start the host at boot, so that runs go on after a restart');
  service
    .command('install')
    .description('Write a systemd user unit, or a launchd agent')
    .action(async () => (await import('../commands/service.ts')).install());
  service
    .command('uninstall')
    .description('Remove the service; a running host keeps running')
    .action(async () => (await import('../commands/service.ts')).uninstall());
}
