import type { JournalLine } from './events.ts';
import { iterationOf } from './select.ts';
import type { ViewDraft } from './view.ts';

export function reduceJobs(view: ViewDraft, line: JournalLine): void {
  switch (line.type) {
    case 'job_started':
      if (!view.jobs.some(({ id }) => id === line.job.id)) view.jobs.push({ ...line.job, end: null, toldIn: null });
      break;
    case 'job_awaited':
      for (const job of view.jobs) if (job.id === line.id) job.wait = true;
      break;
    case 'job_ended':
      for (const job of view.jobs) if (job.id === line.id) job.end ??= line.end;
      break;
    case 'turn_started':
      // An actor that resolves a merge has no use for a result, so it waits for the next.
      if (line.role !== 'actor' || iterationOf(view, line.n)?.merge) break;
      for (const job of view.jobs) if (job.end) job.toldIn ??= line.n;
      break;
    case 'turn_ended':
      // A turn that failed may never have read it.
      if (view.turn?.role !== 'actor' || line.ending === 'ok') break;
      for (const job of view.jobs) if (job.toldIn === line.n) job.toldIn = null;
      break;
  }
}
