import { expect, test } from 'vitest';
import { MAX_TASKS } from '../../../core/backlog/task.ts';
import { fakeClaude } from '../../support/fake-claude/install.ts';
import { executionsOf, replayAll } from '../../support/histories.ts';
import { backlog, boxes } from './support.ts';

test('the longest list keeps its histories short, a task outlives them, and the cost of all is one sum', async () => {
  // Each actor's turn costs $1.
  const claude = fakeClaude(async ({ fs, request, gate }) => {
    const task = process.env.OUROBOROS_TASK;
    if (task === 'job-1') await gate('slow');
    fs.writeFileSync(`${task}.txt`, 'done\n');
    request(100_000);
  });
  const run = backlog(boxes(...Array.from({ length: MAX_TASKS }, (_, at) => `Job ${at + 1}`)), {
    env: claude.env,
    config: { roles: { actor: { harness: 'claude', command: undefined } } },
  });
  await run.start('--parallel', '3', '--max-cost', '12');
  const { workflowId } = run.launch();
  await run.when(({ backlog }) => backlog.counts.done >= 3);
  await run.when(({ costUsd }) => costUsd >= 12);
  await run.when(() => run.viewOf('job-1').stopping);
  claude.open('slow');

  expect(await run.ended()).toMatchObject({ reason: 'max_cost_usd' });
  const {
    costUsd,
    backlog: { counts },
  } = run.view();
  expect(run.task('job-1').state).toBe('done');
  expect(costUsd).toBe(claude.calls().length);
  expect(costUsd).toBeLessThanOrEqual(12 + 2);
  expect(counts).toMatchObject({ done: costUsd, queued: MAX_TASKS - costUsd });
  expect((await run.status()).tasks).toHaveLength(MAX_TASKS);

  const histories = await executionsOf(await run.home.client(), workflowId);
  expect(histories.length).toBeGreaterThan(1);
  for (const { events } of histories) {
    expect(events.length).toBeLessThan(500);
    expect(Math.max(...events.map((event) => event.constructor.encode(event).finish().length))).toBeLessThan(100_000);
  }
  expect(await replayAll(histories)).toEqual(histories.map(() => undefined));
});
