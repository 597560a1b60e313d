import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchHome } from '../support/host.ts';
import { night } from '../support/night.ts';

test("the host removes expired transcripts and histories, and a live run's turn goes on", async () => {
  const home = scratchHome();
  const rules = { critic: 'rules', scribe: 'rules' };
  const usual = night({ home, config: { ...rules, stop: { max_iterations: 1 } } });
  const finished = night({ home, config: { ...rules, retention: '1s', stop: { max_iterations: 1 } } });
  const live = night({
    home,
    script: { actor: async ({ n, gate }) => void (n === 5 && (await gate('fifth'))) },
    config: { scribe: 'rules', retention: '1s', stop: { max_iterations: 5 } },
  });
  await usual.run();
  const before = await finished.run();
  await live.ouroboros('run');
  await live.reached('fifth');

  // The next round is an hour away, unless a new worker starts.
  home.kill(['worker']);
  const client = await home.client();
  const histories = async (run) => {
    const query = `WorkflowId = "${run.launch().workflowId}"`;
    const found = [];
    for await (const { status } of client.workflow.list({ query })) found.push(status.name);
    return found.sort().join();
  };
  const turns = (run, ...parts) => join(home.folder, 'runs', run.launch().runId, 'turns', ...parts);
  const transcripts = () => live.view().iterations.map((each) => existsSync(turns(live, each.turns[0].id)));
  await expect
    .poll(async () => [await histories(finished), await histories(live), transcripts()], {
      timeout: 180_000,
      interval: 250,
    })
    .toEqual(['', 'RUNNING', [false, false, false, true, true]]);

  expect(await histories(usual)).toBe('COMPLETED');
  expect(await usual.ouroboros('logs', '--turn', '1')).toContain('Add work 1');
  expect(readdirSync(turns(finished))).toEqual([]);
  expect((await finished.report()).iterations).toEqual(before.iterations);
  expect((await finished.attempt(['logs', '--turn', '1'])).stderr).toContain("older than the run's retention");
  expect(await finished.ouroboros('report', '--html', join(finished.folder, 'page.html'))).toContain('Wrote');

  live.open('fifth');
  expect((await live.stopped()).iterations.map(({ outcome }) => outcome)).toEqual(Array(5).fill('kept'));
  expect(live.calls('actor', 5)).toHaveLength(1);
  expect((await finished.run()).iterations.map(({ outcome }) => outcome)).toEqual(['kept', 'kept']);
});
