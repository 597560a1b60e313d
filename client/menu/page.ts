import type { Command } from 'commander';

export function addPage(program: Command): void {
  program
    .command('view')
    .description("Serve the run's live page, and print its URL")
    .argument('[run]', "the run's name (default: this checkout's latest)")
    .option('--port <number>', 'the port to listen on (default: any free one)')
    .option('--host <address>', 'listen here and not on loopback, such as 0.0.0.0 for a phone; the URL gets a token')
    .action(async (run, options) => (await import('../commands/view.ts')).view(run, options));
}
