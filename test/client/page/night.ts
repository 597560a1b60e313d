import { join } from 'node:path';
import { recordCharter } from '../../../activities/memory/charter.ts';
import { recordIteration } from '../../../activities/memory/iteration.ts';
import { parseCharter } from '../../../core/charter/parse.ts';
import { writeRun } from '../../support/journal.ts';
import { git, makeRepository, writeFiles } from '../../support/scratch.ts';

export const CHART =
  '<svg xmlns="http://www.w3.org/2000/svg" width="420" height="180"><path d="M20 20 140 90 260 120 400 150" fill="none" stroke="teal" stroke-width="3"/></svg>';

const CHARTER = `# Goal: A fast, strict CSV importer
## Mission
Make the invoice importer read any bank export correctly, then quickly.
## Done criteria
- [ ] The tests pass
- [ ] Quoted fields may hold line breaks and commas
- [ ] A 1 GB file imports in under 200 MB of memory
- [ ] Every error names its line and column
`;

/** The made-up night in a real repository: a commit for each iteration, then its memory and a figure, on the run's branch. */
export function writeNight(folder, { iterations = 5, ending = 'stopped' } = {}) {
  const checkout = makeRepository(join(folder, 'invoices'));
  git(checkout, 'switch', '-qc', 'ouroboros/night');
  const charter = parseCharter(CHARTER, 'goal.md');
  const criterionIds = charter.criteria.map(({ id }) => id);
  const where = { at: Date.now(), branch: 'ouroboros/night', commit: null };
  recordCharter(checkout, { ...where, run: 'night', charter, key: 'charter' });

  const base = commitAll(checkout);
  let head = base;
  const commit = (n, files) => {
    const title = Object.values(files)[0].replace(/^\/\/ | \(\d+\)\n$/g, '');
    const met = charter.criteria[{ 1: 0, 2: 1, 40: 2 }[n]];
    recordIteration(checkout, {
      ...where,
      key: String(n),
      title,
      what: `Unit ${n} of the night.`,
      why: 'The frontier asked for it.',
      method: 'A failing test first, then the change.',
      result: 'All **41** tests ran.',
      impacts: [{ claim: criterionIds[n % criterionIds.length], change: title }],
      failure: n % 11 === 3 ? { kind: 'dead_end', reason: 'The cache is never emptied.' } : null,
      lessons: { abandoned: [], machine: [], withdraws: [] },
      settled: [],
      criteria: met ? [{ id: met.id, text: met.text, met: true, evidence: 'its tests pass.' }] : [],
      criterionIds,
      shelved: n === 3 ? { title, reason: 'A second import sees stale rows.' } : null,
      foldDue: n % 3 === 0,
      fold: null,
    });
    writeFiles(checkout, { ...files, 'docs/chart.svg': CHART });
    const from = head;
    head = commitAll(checkout);
    return { from, commit: head };
  };
  const run = writeRun({ checkout, iterations, ending, base, commit });

  /** Has the scribe of the last iteration say something else. */
  const rescribe = (summary, figures = []) => {
    const record = `r-${String(iterations + 1).padStart(4, '0')}`;
    run.append({ type: 'recorded', n: iterations, record, by: 'agent', title: 'Last', fold: null, summary, figures });
  };
  return { ...run, checkout, rescribe };
}

function commitAll(checkout) {
  git(checkout, 'add', '-A');
  git(checkout, 'commit', '-qm', 'Work');
  return git(checkout, 'rev-parse', 'HEAD');
}
