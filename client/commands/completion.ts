import type { Command } from 'commander';
import { candidatesFor } from '../completion/candidates.ts';
import { SCRIPTS } from '../completion/scripts.ts';
import { say } from '../terminal/output.ts';

export function printScript(shell: keyof typeof SCRIPTS): void {
  say(SCRIPTS[shell]);
}

/** What the scripts call: a line for each candidate, with its description after a tab. */
export async function complete(program: Command, words: string[]): Promise<void> {
  for (const { word, description } of await candidatesFor(program, words))
    say(description ? `${word}\t${description}` : word);
}
