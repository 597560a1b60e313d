import { Argument, type Command } from 'commander';
import { allowingLists, examples } from './options.ts';

/** Must run after `run` is added, because `doctor` copies its flags. */
export function addSetup(program: Command): void {
  program
    .command('design')
    .description('Write or revise the charter, in an interview with your agent')
    .option('--harness <name>', "the agent that asks (default: the actor's, or the first that is logged in)")
    .addOption(program.createOption('--plain', 'answer plain questions, with no agent').conflicts('harness'))
    .addHelpText('after', examples('design', 'design --harness codex'))
    .action(async (options) => (await import('../commands/design.ts')).design(options));

  const doctor = allowingLists(program.command('doctor'))
    .alias('preflight')
    .description('Check that a run can start, and say how to fix each problem')
    .argument('[goal]', 'a goal or @FILE, as for "run"')
    .option('--json', 'print JSON, with the resolved config and criteria')
    .addHelpText('after', examples('doctor', 'doctor --worktree --harness codex', 'doctor --json'))
    .action(async (goal, options) => (await import('../commands/doctor.ts')).doctor(goal, options));
  for (const option of program.commands.find((command) => command.name() === 'run')?.options ?? []) {
    if (!/^(foreground|require-done|json|shared|pool|repo|ref)$/.test(option.name())) doctor.addOption(option);
  }

  program
    .command('skills')
    .description('Teach your agents to design, launch and check on runs')
    .command('install')
    .description('Install the skills where each harness finds them; your edits are kept')
    .option('--user', 'in your home folder, for every repository')
    .addHelpText('after', examples('skills install', 'skills install --user'))
    .action(async (options) => (await import('../commands/skills.ts')).installSkills(options));

  program
    .command('clean')
    .description("Remove finished runs' worktrees and transcripts, never a branch")
    .argument('[run]', "one run (default: all of this checkout's)")
    .option('--all', 'the runs of every repository')
    .option('--refs', 'remove their git tags and refs too')
    .option('--force', 'with --refs: also those that hold unmerged or set-aside work')
    .option('-n, --dry-run', 'only say what would be removed')
    .addHelpText('after', examples('clean --dry-run', 'clean night', 'clean --all', 'clean --refs --dry-run'))
    .action(async (run, options) => (await import('../commands/clean.ts')).clean(run, options));

  program
    .command('completion')
    .description('Print the completion script for a shell')
    .addArgument(new Argument('<shell>', 'your shell').choices(['bash', 'zsh', 'fish']))
    .addHelpText('after', COMPLETION_HELP)
    .action(async (shell) => (await import('../commands/completion.ts')).printScript(shell));

  program
    .command('__complete', { hidden: true })
    .argument('[words...]')
    .action(async (words) => (await import('../commands/completion.ts')).complete(program, words));
}

const COMPLETION_HELP = `
Add one line to your shell's settings:
  eval "$(ouroboros completion bash)"   # ~/.bashrc
  eval "$(ouroboros completion zsh)"    # ~/.zshrc
  ouroboros completion fish | source    # ~/.config/fish/config.fish`;
