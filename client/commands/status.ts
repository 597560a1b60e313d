import { baseWords, readBaseDistance } from '../runs/base.ts';
import { type FoundRun, findRun } from '../runs/find.ts';
import { warnOfSchedules } from '../runs/schedules.ts';
import { statusJson } from '../status/json.ts';
import { liveTools } from '../status/live.ts';
import { statusLines } from '../status/text.ts';
import { terminalWidth } from '../terminal/layout.ts';
import { say, sayJson } from '../terminal/output.ts';

export async function status(name: string | undefined, options: { json?: boolean }): Promise<void> {
  warnOfSchedules({ name });
  const run = await findRun(name);
  if (options.json) sayJson(await statusJson(run, await run.read(), Date.now()));
  else await printStatus(run);
}

export async function printStatus(run: FoundRun): Promise<void> {
  const current = await run.read();
  const base = baseWords(await readBaseDistance(run, current.view));
  for (const line of statusLines({ ...current, base }, liveTools(run, current.view), Date.now(), terminalWidth()))
    say(...line);
}
