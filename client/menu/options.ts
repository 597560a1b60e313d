import type { Command } from 'commander';

export const RUN_HELP = "a run's name (default: this checkout's latest run)";

/** The flags that `StopFlags` holds. */
export function withStopOptions(command: Command): Command {
  return command
    .option('--for <duration>', 'stop this long after the launch, such as 8h')
    .option('--until <time>', 'stop at this time, such as 07:30')
    .option('--max-iterations <n>', 'stop after this many iterations of this launch')
    .option('--max-usage <fraction>', 'stop when this much of a daily or weekly usage limit is used, such as 80%')
    .option('--max-cost <dollars>', 'stop once the run has cost this many US dollars');
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ouroboros ${line}`).join('\n')}`;
}

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A command whose one argument names a run. */
export function runCommand(program: Command, name: string, description: string): Command {
  return program.command(name).description(description).argument('[run]', RUN_HELP);
}

/** Takes an argument such as "- [ ] Add a parser" for text. What begins like a flag is still refused as a mistyped one. */
export function allowingLists(command: Command): Command {
  const parse = command.parseOptions.bind(command);
  const isFlag = (word: string): boolean => /^--?[a-z]|^-\S*$/i.test(word);
  command.parseOptions = (words) => {
    const { operands, unknown } = parse(words);
    return { operands: [...operands, ...unknown.filter((word) => !isFlag(word))], unknown: unknown.filter(isFlag) };
  };
  return command;
}
