import { UsageError } from '../../core/errors.ts';
import { feedOf } from '../logs/feed.ts';
import { follow } from '../logs/follow.ts';
import { entryPrinter } from '../logs/print.ts';
import { printTranscript } from '../logs/transcript.ts';
import { findRun } from '../runs/find.ts';
import { warn } from '../terminal/output.ts';

interface LogsOptions {
  follow?: boolean;
  turn?: string;
  raw?: boolean;
}

export async function logs(name: string | undefined, options: LogsOptions): Promise<void> {
  if (options.raw && options.turn === undefined) throw new UsageError('--raw needs a turn, such as --turn 12.');
  const run = await findRun(name);
  if (options.turn !== undefined) return printTranscript(run, options.turn, options.raw ?? false);
  if (!run.launch) warn('This run is on another machine, so only its latest iterations can be shown.');
  if (options.follow) await follow(run, {});
  else await feedOf(run, 'all', entryPrinter())();
}
