import type { Job } from '../../../core/job.ts';
import { jobWords, latestJobs, outputWords } from '../../../core/journal/facts/jobs.ts';
import { commandLine } from '../../../core/shell.ts';
import { oneLine } from '../../../core/text.ts';
import type { RunNow } from '../../runs/find.ts';
import type { Item } from '../data.ts';

const MAX_ENDED = 50;
const LOG_CHARS = 2000;

/** Running jobs first, then the newest. */
export function jobsOf({ view, status }: RunNow, at: number): Item[] {
  return latestJobs(view, MAX_ENDED)
    .toReversed()
    .sort((one, other) => Number(one.end !== null) - Number(other.end !== null))
    .map((job) => {
      const { n, name, command, end } = job;
      // Only the host can tell a job that outlived it from one that a reboot ended.
      const isUnknown = !end && status === 'interrupted';
      const outputs = end && outputWords(end);
      return {
        n,
        mark: isUnknown ? 'open' : markOf(job),
        title: `\`${name}\` ${isUnknown ? 'was running when the run was interrupted.' : jobWords(job, at)}`,
        text: `\`${oneLine(command, 300)}\`${outputs ? ` wrote ${oneLine(outputs, 400)}` : ''}`,
        output: end?.log.trim().slice(-LOG_CHARS),
        command: end ? null : commandLine('ouroboros', 'job', 'logs', name, '--run', view.run),
      };
    });
}

function markOf({ end }: Job): Item['mark'] {
  if (!end) return 'running';
  if (end.ending === 'stopped') return 'superseded';
  return end.exitCode === 0 ? 'passed' : 'failed';
}
