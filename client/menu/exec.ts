import { type Command, Option } from 'commander';
import { FLOWS } from '../../core/flows/registry.ts';
import { SHARED_SETTINGS, settingsOf } from '../../core/flows/settings.ts';
import type { ExecFlags } from '../exec/plan.ts';
import { collect, examples, withStopOptions } from './options.ts';

export function addExec(program: Command): void {
  const command = program
    .command('exec')
    .description('Run one agent on a task, round after round, in the foreground')
    .usage('-f <flow> -a <agent> [options] <task>')
    .argument('[task...]', 'the task, @FILE to read it from a file, or - to read it from stdin')
    .option('-f, --flow <flow>', 'one of the flows below, or the path or name of your own')
    .option(
      '-a, --agent <agent>',
      'harness[/model][:effort]; repeat it for a fallback chain; NAME=AGENT in your own flow',
      collect,
    )
    .option('-c, --config <file>', 'a YAML file of settings');
  const settings = settingOptions();
  for (const option of settings.values()) command.addOption(option);

  withStopOptions(command)
    .option('--detach', 'start the loop and return')
    .option('--commit', 'commit each round that changes something on ouroboros/<run>')
    .option('--allow-dirty', 'with --commit, commit uncommitted changes on the run branch first')
    .option('--sandbox', 'confine the agents and the flow to this folder, without your credentials')
    .option('--run-name <name>', "the name of the run (default: the flow's name)")
    // A task may begin with a dash, as a Markdown list does. `readTask` tells it from a mistyped flag.
    .allowUnknownOption()
    .addHelpText(
      'after',
      `\nFlows:${[...FLOWS].map(([name, flow]) => `\n  ${name.padEnd(19)}${flow.summary}`).join('')}`,
    )
    .addHelpText(
      'after',
      examples(
        'exec -f ralph_loop -a claude/claude-opus-5:high "$(cat TASK.md)"',
        'exec -f goal -a claude -a codex --budget 2 --for 8h --detach @TASK.md',
        'exec -f ./my-loop.mjs -a claude -a reviewer=codex @TASK.md',
      ),
    )
    .action(async (words: string[], flags: Omit<ExecFlags, 'settings' | 'ownNames'>) => {
      const given = [...settings].map(([key, option]) => [key, command.getOptionValue(option.attributeName())]);
      const typed = Object.fromEntries(given.filter(([, text]) => text !== undefined));
      const names = command.options.map((option) => option.name().replaceAll('-', '_'));
      const ownNames = [
        ...names.filter((name) => !settings.has(name)),
        ...Object.keys(SHARED_SETTINGS),
        'command',
        'help',
      ];
      await (await import('../commands/exec.ts')).exec(words, { ...flags, settings: typed, ownNames });
    });
}

/** A flag for each setting that any flow has. */
function settingOptions(): Map<string, Option> {
  const entries = [...FLOWS].flatMap(([name, flow]) =>
    [...settingsOf(flow)].map(([key, { summary, byDefault }]): [string, Option] => {
      const description = `${key in SHARED_SETTINGS ? '' : `${name}: `}${summary} (default: ${byDefault})`;
      return [key, new Option(`--${key.replaceAll('_', '-')} <value>`, description)];
    }),
  );
  return new Map(entries);
}
