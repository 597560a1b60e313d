import type { Command } from 'commander';
import { allowingLists, examples, RUN_HELP, runCommand, withStopOptions } from './options.ts';

export function addSteering(program: Command): void {
  runCommand(program, 'stop', 'Stop a run after this iteration')
    .option('--now', 'end the agent at once; its work is held for the next launch to review')
    .action(async (name, options) => (await import('../commands/stop.ts')).stop(name, options));

  runCommand(program, 'pause', 'Start no more iterations until "resume"').action(async (name) =>
    (await import('../commands/pause.ts')).pause(name),
  );

  runCommand(program, 'resume', 'Continue a run that was paused, or cut off by a reboot').action(async (name) =>
    (await import('../commands/pause.ts')).resume(name),
  );

  runCommand(program, 'refresh', 'Retry blocked agents now, such as after you log in again').action(async (name) =>
    (await import('../commands/pause.ts')).refresh(name),
  );

  allowingLists(program.command('steer'))
    .description('Send a message to the next actor and critic of a live or stopped run')
    .argument('<text...>', 'what they should do')
    .option('--run <run>', RUN_HELP)
    .addHelpText('after', examples('steer "Leave the parser alone; the lexer is the slow part."'))
    .action(async (words, options) => (await import('../commands/steer.ts')).steer(words, options));

  allowingLists(program.command('undo'))
    .description("Revert one iteration's change, and record why")
    .argument('<n>', 'the number of the iteration')
    .argument('[why...]', 'the reason, which later actors are given')
    .option('--run <run>', RUN_HELP)
    .addHelpText('after', examples('undo 7', 'undo 7 "The cache hides stale prices."'))
    .action(async (n, words, options) => (await import('../commands/undo.ts')).undo(n, words, options));

  addCharter(program.command('charter').description("Change a live run's charter, from its next iteration"));

  withStopOptions(program.command('config').description("Change a live run's settings").command('apply'))
    .description("Apply the config's changes to a live run: stop conditions, roles, checks and so on")
    .argument('[file]', 'a copy of the config to read, in place of .ouroboros/config.yml')
    .option('--run <run>', RUN_HELP)
    .addHelpText('after', examples('config apply', 'config apply --until 09:00'))
    .action(async (file, options) => (await import('../commands/config.ts')).applyConfig(file, options));
}

function addCharter(charter: Command): void {
  charter
    .command('edit')
    .description('Edit a copy in $EDITOR, and apply it')
    .option('--run <run>', RUN_HELP)
    .action(async (options) => (await import('../commands/charter.ts')).editCharter(options));

  charter
    .command('set')
    .description('Apply the charter in a file')
    .argument('<file>')
    .option('--run <run>', RUN_HELP)
    .action(async (file, options) => (await import('../commands/charter.ts')).setCharter(file, options));

  charter
    .command('adopt')
    .description('Apply an edit to the charter file, which the run has set aside')
    .option('--run <run>', RUN_HELP)
    .action(async (options) => (await import('../commands/charter.ts')).adoptCharter(options));
}
