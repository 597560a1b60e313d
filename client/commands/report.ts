import { reportJson } from '../report/json.ts';
import { findRun } from '../runs/find.ts';
import { sayJson } from '../terminal/output.ts';
import { printStatus } from './status.ts';

export interface ReportOptions {
  json?: boolean;
}

export async function report(name: string | undefined, options: ReportOptions): Promise<void> {
  const run = await findRun(name);
  if (options.json) sayJson(reportJson(await run.read(), Date.now()));
  else await printStatus(run);
}
