import type { Command } from 'commander';
import { collect, examples } from './options.ts';

export function addMemory(program: Command): void {
  const mem = program
    .command('mem')
    .description("Read and write the agents' memory in .ouroboros/graph/")
    .addHelpText('after', TERMS);

  mem
    .command('orient')
    .description('Print the summary that an actor starts from: open work, dead ends and recent records')
    .option('--max-chars <count>', 'print at most this many characters', '24000')
    .addHelpText('after', examples('mem orient', 'mem orient --max-chars 4000'))
    .action(async (options) => (await import('../commands/mem/read.ts')).printOrientation(options));

  mem
    .command('show')
    .description('Print records, claims or folds in full; with no id, list the claims')
    .argument('[id...]', 'a record (r-0007), a claim (gap-tests-pass) or a fold (f-0003)')
    .addHelpText('after', examples('mem show', 'mem show r-0007 gap-tests-pass'))
    .action(async (ids) => (await import('../commands/mem/read.ts')).show(ids));

  mem
    .command('check')
    .description('Verify every file, digest and reference; exit 1 on any problem')
    .addHelpText('after', examples('mem check'))
    .action(async () => (await import('../commands/mem/read.ts')).check());

  mem
    .command('record')
    .description('Append a record')
    .requiredOption('--title <text>', 'one line; start it with "Dead end: " for something that failed')
    .requiredOption('--body <file>', 'Markdown with ## What, ## Why, ## Method and ## Result; - reads stdin')
    .option('--impact <"claim: change">', 'what it changes in an existing claim; repeatable', collect)
    .option('--new <"name: change">', 'a new claim to create from it; repeatable', collect)
    .option('--none <why>', 'why it changes no claim')
    .option('--parent <id>', 'the record it follows from, or root (default: the latest record)')
    .addHelpText(
      'after',
      examples(
        'mem record --title "Cache the lexer tables" --body note.md --new "lexer-cache: built once"',
        'mem record --title "Read the spec" --body - --none "background only" < note.md',
      ),
    )
    .action(async (options) => (await import('../commands/mem/write.ts')).record(options));

  mem
    .command('fold')
    .description('List the records that are not yet summarised in claims, or apply a fold that does so')
    .option('--apply <file>', 'the fold, as JSON; - reads stdin')
    .addHelpText('after', `${examples('mem fold', 'mem fold --apply fold.json')}\n${FOLD_EXAMPLE}`)
    .action(async (options) => (await import('../commands/mem/write.ts')).fold(options));

  mem
    .command('render')
    .description('Regenerate STATE.md from the claims and records')
    .addHelpText('after', examples('mem render'))
    .action(async () => (await import('../commands/mem/read.ts')).render());
}

const TERMS = `
A record says what one iteration did. A claim says what is true of the project now.
A fold updates the claims from new records.`;

const FOLD_EXAMPLE = `
fold.json:
  { "claims": [{ "new": "lexer-cache", "title": "Lexer tables are cached", "status": "working",
                 "current": "Built once, at import.", "cites": ["r-0007"] }],
    "folded": ["r-0007"] }`;
