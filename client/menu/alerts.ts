import { type Command, Option } from 'commander';

export function addAlerts(program: Command): void {
  program
    .command('watch')
    .description("Send a run's alerts and digests to your phone")
    .argument('[run]', "a run's name (default: this checkout's latest run)")
    .addOption(new Option('--test', "send one test message now, and report the service's answer").conflicts('once'))
    .option('--once', 'send what is due and a digest, and exit')
    .option('--console', 'print the messages instead of sending them')
    .action(async (run, options) => (await import('../commands/watch.ts')).watch(run, options));
}
