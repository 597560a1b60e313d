// `npm run fixtures` plays these stories and stores what they leave, for every later version to replay and open.
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { expect, onTestFinished, test } from 'vitest';
import { version } from '../../package.json';
import { workspace } from '../e2e/exec/workspace.ts';
import { executionsOf } from '../support/histories.ts';
import { CHARTER, night } from '../support/night.ts';
import { until, writeFiles } from '../support/scratch.ts';
import { machine, poolWorker, pushedProject, startCluster } from '../support/team.ts';
import { scrub, scrubHistory } from './scrub.ts';

const folder = join(import.meta.dirname, '../fixtures/released', version);
if (existsSync(folder))
  throw new Error(`${folder} exists, and stored fixtures are never changed. Raise the version first.`);

async function storeHistories(name, client, workflowId) {
  await client.workflow.getHandle(workflowId).result();
  for (const [index, history] of (await executionsOf(client, workflowId)).entries()) {
    writeFiles(folder, { [`histories/${name}-${index + 1}.json.gz`]: gzipSync(scrubHistory(historyToJSON(history))) });
  }
}

async function storeRun(name, run) {
  const { runId, workflowId } = run.launch();
  await storeHistories(name, await run.home.client(), workflowId);
  for (const file of ['launch.json', 'charter.json', 'journal.jsonl']) {
    const path = join(run.home.folder, 'runs', runId, file);
    if (existsSync(path)) writeFiles(folder, { [`home/runs/${runId}/${file}`]: scrub(readFileSync(path, 'utf8')) });
  }
  const { state, stopReason, outputTokens, criteria, iterations } = await run.report();
  writeFiles(folder, {
    [`reports/${runId}.json`]: scrub(
      JSON.stringify({ state, stopReason, outputTokens, criteria, iterations }, null, 1),
    ),
  });
}

test('a three-role run that meets everything, over two launches', async () => {
  const run = night({
    charter: CHARTER.replace(
      'is finished',
      'is finished\n- [ ] The second unit exists\n  - check: `test -e work-2.txt`',
    ),
    script: {
      actor: async ({ n, fs, write, fail, gate }) => {
        if (!fs.existsSync('../awake')) fail("You've hit your usage limit. Try again in 5 hours.");
        write(n === 3 ? 'broken.txt' : `work-${n}.txt`, `${n}\n`);
        if (n === 2 || n === 6) await gate(n);
        return `Subject: Add work ${n}`;
      },
      critic: ({ n }) =>
        ({
          1: { verdict: 'answer', question: 'Which way?', reply: 'This way.' },
          2: { verdict: 'done_accepted' },
          4: 'Looks fine to me.',
          5: { verdict: 'stuck' },
          20: { verdict: 'done_accepted', met: ['gap-work-finished'] },
        })[n],
    },
    config: (agent) => ({
      roles: { actor: { fallback: [agent('second')] } },
      checks: ['test ! -e broken.txt'],
      metric: { run: 'ls | wc -l', goal: 'max' },
      limits: { backoff: [0.1] },
      loop: { frontier_after: 6, escalate_every: 3 },
    }),
  });
  await run.ouroboros('run');
  await run.when(({ waiting }) => waiting);
  writeFiles(run.folder, { awake: '', 'charter.md': `${run.read('.ouroboros/goal.md')}\n## Constraints\nBe brief.\n` });
  await run.ouroboros('refresh');
  await run.reached(2);
  await run.ouroboros('steer', 'Keep it small.');
  await run.ouroboros('charter', 'set', join(run.folder, 'charter.md'));
  await run.ouroboros('config', 'apply', '--for', '8h');
  await run.ouroboros('pause');
  run.open(2);
  await run.when(({ pause }) => pause === 'paused');
  await run.ouroboros('resume');
  await run.reached(6);
  await run.ouroboros('stop', '--now');
  await storeHistories('ouroboros-stopped', await run.home.client(), run.launch().workflowId);

  await run.ouroboros('run', '--max-iterations', '22');
  await until(() => run.view().stopped, 300_000);
  await storeRun('ouroboros-continued', run);
  expect(existsSync(join(folder, 'histories/ouroboros-continued-2.json.gz'))).toBe(true);
  cpSync(join(run.root, '.ouroboros'), join(folder, 'checkout/.ouroboros'), { recursive: true });
  writeFiles(folder, { 'checkout/.ouroboros/config.yml': scrub(run.read('.ouroboros/config.yml')) });
}, 600_000);

test.each(['ralph_loop', 'stateful_ralph', 'fixed_juice_ralph', 'goal'])('%s spends its budget', async (flow) => {
  const loop = workspace(({ n, fs }) => fs.appendFileSync('notes.txt', `${n}\n`));
  await loop.exec(flow, '--budget', '0.0003', '--rest', '0.1');
  expect(loop.rounds()).toEqual([1, 2, 3]);
  await storeRun(flow, loop);
});

test('a pool run is taken over', async () => {
  const cluster = await startCluster();
  onTestFinished(cluster.end);
  const project = pushedProject({
    script: { actor: async ({ n, again, gate }) => void (n === 2 && again === 0 && (await gate('first'))) },
  });
  const terms = ['--allow', project.url, '--lease', '5s'];
  const first = poolWorker(cluster, 'team', terms);
  await machine(cluster).ouroboros('run', '--pool', 'team', '--repo', project.url, '--max-iterations', '2');
  await until(() => existsSync(join(project.folder, 'at-first')));
  poolWorker(cluster, 'team', terms);
  first.child.kill('SIGKILL');
  await storeHistories('pool', cluster.client, first.launches()[0].workflowId);
});
