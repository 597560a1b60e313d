import { jobWords, outputWords } from '../journal/facts/jobs.ts';
import { oneLine } from '../text.ts';
import { type Blocks, code, item, latest, section, text } from './markdown.ts';
import { numbered, type Sources } from './sources.ts';

export function jobsSection({ view, now, max }: Sources): Blocks {
  const items = view.jobs.map((job) => {
    const outputs = job.end && outputWords(job.end);
    return item(
      `${code(job.name)} ${text(jobWords(job, now))}`,
      `${numbered(view, job.n)} started it: ${code(oneLine(job.command, 200))}`,
      outputs && `It left ${text(outputs)} in ${code(job.folder)}, until ${code('ouroboros clean')}.`,
    );
  });
  return section('Jobs', latest(items, max));
}
