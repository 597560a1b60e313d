import type { Argument, Command, Option } from 'commander';

export interface Candidate {
  word: string;
  description: string;
}

/** Completions for the last word, from the program's commands and options. */
export async function candidatesFor(program: Command, words: string[]): Promise<Candidate[]> {
  const typed = words.at(-1) ?? '';
  let command = program;
  let position = 0;
  let awaiting: Option | undefined;
  for (const word of words.slice(0, -1)) {
    const inner = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    // Bash splits `--run=night` into three words.
    if (awaiting) awaiting = word === '=' ? awaiting : undefined;
    else if (word.startsWith('-')) awaiting = command.options.find((option) => option.required && isFlag(option, word));
    else if (inner) command = inner;
    else if (word !== 'help' || command.commands.length === 0) position++;
  }
  const all = awaiting ? await valuesOf(awaiting) : await nextWords(command, position, typed.startsWith('-'));
  return all.filter(({ word }) => word.startsWith(typed));
}

function isFlag({ long, short }: Option, word: string): boolean {
  return word === long || word === short;
}

async function nextWords(command: Command, position: number, isOption: boolean): Promise<Candidate[]> {
  const help = command.createHelp();
  if (isOption) return help.visibleOptions(command).map(({ long = '', description }) => ({ word: long, description }));
  const argument = command.registeredArguments[position];
  if (argument) return valuesOf(argument);
  const commands = position === 0 ? help.visibleCommands(command) : [];
  return commands.map((each) => ({ word: each.name(), description: each.description() }));
}

async function valuesOf(slot: Argument | Option): Promise<Candidate[]> {
  const plain = (words: readonly string[]): Candidate[] => words.map((word) => ({ word, description: '' }));
  const name = slot.name();
  if (slot.argChoices) return plain(slot.argChoices);
  if (name === 'run' || name === 'run-name') {
    const { allRuns } = await import('../../activities/store/runs.ts');
    return plain([...new Set(allRuns().map(({ run }) => run))]);
  }
  if (!/^(harness|agent|actor|critic|scribe)$/.test(name)) return [];
  const { DETECTED_HARNESSES } = await import('../../activities/agents/harness/registry.ts');
  return plain([
    ...DETECTED_HARNESSES,
    ...(name === 'critic' || name === 'scribe' ? ['rules'] : []),
    ...(name === 'scribe' ? ['critic'] : []),
  ]);
}
