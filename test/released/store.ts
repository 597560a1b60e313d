// Stores what a story has left, under this version's name.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { version } from '../../package.json';
import { executionsOf } from '../support/histories.ts';
import { writeFiles } from '../support/scratch.ts';
import { scrub, scrubHistory } from './scrub.ts';

const RUN_FILES = ['launch.json', 'charter.json', 'journal.jsonl', 'tasks.json', 'shared.json', 'git/ledger.json'];

export const folder = join(import.meta.dirname, '../fixtures/released', version);
if (existsSync(folder))
  throw new Error(`${folder} exists, and stored fixtures are never changed. Raise the version first.`);

export async function storeHistories(name, client, workflowId) {
  await client.workflow.getHandle(workflowId).result();
  for (const [index, history] of (await executionsOf(client, workflowId)).entries()) {
    writeFiles(folder, { [`histories/${name}-${index + 1}.json.gz`]: gzipSync(scrubHistory(historyToJSON(history))) });
  }
}

export async function storeRun(name, run, { runId, workflowId } = run.launch()) {
  await storeHistories(name, await run.home.client(), workflowId);
  for (const file of RUN_FILES) {
    const path = join(run.home.folder, 'runs', runId, file);
    if (existsSync(path)) writeFiles(folder, { [`home/runs/${runId}/${file}`]: scrub(readFileSync(path, 'utf8')) });
  }
  const report = JSON.parse(await run.ouroboros('report', runId, '--json'));
  const { state, stopReason, outputTokens, criteria, iterations, tasks, jobs, pullRequest } = report;
  const kept = { state, stopReason, outputTokens, criteria, iterations, tasks, jobs, pullRequest };
  writeFiles(folder, { [`reports/${runId}.json`]: scrub(JSON.stringify(kept, null, 1)) });
}

/** The stored environment is a made-up one, since the real one is this machine's. */
export function storeSchedule(home, id) {
  const read = (file) => JSON.parse(readFileSync(join(home.folder, 'schedules', id, file), 'utf8'));
  const schedule = { ...read('schedule.json'), env: { PATH: '/usr/bin' }, alertVariables: {} };
  writeFiles(join(folder, 'home/schedules', id), {
    'schedule.json': scrub(JSON.stringify(schedule)),
    'state.json': scrub(JSON.stringify(read('state.json'))),
  });
}
