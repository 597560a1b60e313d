import type { Command } from 'commander';
import { examples, runCommand } from './options.ts';

export function addLanding(program: Command): void {
  runCommand(program, 'land', 'Put the kept changes on a branch that is ready to merge')
    .option('--onto <ref>', 'the branch or commit to build on (default: the branch that the run began from)')
    .option('--only <iterations>', 'take only these iterations, such as 1,5 or 2-4')
    .option('--squash', 'make one commit of all the changes')
    .option('--with-memory', "add the run's charter, config and memory")
    .option('--no-verify', 'run no hooks and no checks')
    .option('--pr', 'push it, and open or update its pull request')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('land', 'land --pr', 'land --only 1,5', 'land --squash --onto release'))
    .action(async (run, options) => (await import('../commands/land.ts')).land(run, options));
}
