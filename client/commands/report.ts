import { resolve } from 'node:path';
import { reportJson } from '../report/json.ts';
import { findRun } from '../runs/find.ts';
import { warnOfSchedules } from '../runs/schedules.ts';
import { say, sayJson } from '../terminal/output.ts';

interface ReportOptions {
  json?: boolean;
  all?: boolean;
  html?: string;
}

export async function report(name: string | undefined, options: ReportOptions): Promise<void> {
  warnOfSchedules({ name });
  const run = await findRun(name);
  if (options.html !== undefined) await (await import('../page/file.ts')).writePageFile(run, options.html);
  if (options.json) sayJson(await reportJson(run, Date.now()));
  else if (options.html !== undefined) say(`Wrote ${resolve(options.html)}`);
  else say(await (await import('../report/report.ts')).reportMarkdown(run, options));
}
