import { reportJson } from '../report/json.ts';
import { findRun } from '../runs/find.ts';
import { say, sayJson } from '../terminal/output.ts';

export interface ReportOptions {
  json?: boolean;
  all?: boolean;
}

export async function report(name: string | undefined, options: ReportOptions): Promise<void> {
  const run = await findRun(name);
  if (options.json) sayJson(await reportJson(run, Date.now()));
  else say(await (await import('../report/report.ts')).reportMarkdown(run, options));
}
