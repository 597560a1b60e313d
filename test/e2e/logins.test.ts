import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { night } from '../support/night.ts';
import { writeFiles } from '../support/scratch.ts';

const [FROM_SHELL, WRITTEN, APPLIED] = ['q7Zk2mXv9LpR4sWt8NbY', 'h3Fd8Jc5TgB1yUe6KwQa', 'r9Mx4Vn7CzP2oDi5GsLe'];

test("each entry has its own variables and limits, and their secrets reach none of the run's records", async () => {
  const config = (token) => (agent) => ({
    roles: {
      actor: { env: { AGENT_TOKEN: '$SPARE' }, fallback: [{ ...agent(), env: { AGENT_TOKEN: token } }] },
    },
    checks: ['! env | grep -e AGENT_TOKEN -e OUROBOROS_ENTRY'],
  });
  const run = night({
    script: {
      actor: async ({ n, write, fail, gate }) => {
        const token = process.env.AGENT_TOKEN;
        if (token === process.env.SPARE) fail(`Usage limit reached for ${token}. Try again in 5 hours.`);
        write(`work-${n}.txt`, token.slice(0, 4));
        if (n === 1) await gate('first');
        return `Subject: Work with ${token}`;
      },
      critic: () => ({ verdict: 'continue', reason: `My token is ${process.env.AGENT_TOKEN}.` }),
    },
    config: config(WRITTEN),
  });

  const refused = await run.attempt(['run']);
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('needs SPARE, which is unset') });
  const started = await run.attempt(['run', '--max-iterations', '2'], { env: { SPARE: FROM_SHELL } });
  expect(started.stderr).toMatch(/config.yml:\d+: AGENT_TOKEN seems to hold a secret/);
  await run.reached('first');
  expect(await run.ouroboros('status')).toMatch(/command@SPARE: usage limit/);
  expect((await run.status()).blocked).toMatchObject([{ harness: 'command', login: 'SPARE' }]);
  expect(await run.ouroboros('config', 'apply')).toContain('Nothing has changed');
  writeFiles(run.folder, { 'new.yml': run.configText(config(APPLIED)) });
  expect(await run.ouroboros('config', 'apply', join(run.folder, 'new.yml'))).toContain('roles.actor.fallback');
  run.open('first');

  const report = await run.stopped();
  expect(report.iterations).toMatchObject([1, 2].map((n) => ({ n, outcome: 'kept', login: 'AGENT_TOKEN' })));
  expect([run.read('work-1.txt'), run.read('work-2.txt')]).toEqual([WRITTEN.slice(0, 4), APPLIED.slice(0, 4)]);
  expect(run.calls('actor')).toHaveLength(3);
  expect(run.view().iterations[0]).toMatchObject({
    critic: { reason: 'My token is undefined.' },
    checks: [{ status: 'passed' }],
  });
  expect(run.read('.ouroboros/config.yml')).toContain(APPLIED);

  const folder = join(run.home.env.OUROBOROS_HOME, 'runs', run.launch().runId);
  const files = readdirSync(folder, { recursive: true }).filter((name) =>
    /(?:launch|request)\.json|journal\.jsonl$/.test(name),
  );
  const { events } = await (await run.home.client()).workflow.getHandle(report.temporal.workflowId).fetchHistory();
  const decoded = JSON.stringify(events).replace(/"data":"([^"]*)"/g, (_, data) => atob(data));
  expect(decoded).toContain('@SPARE');
  const stored = [decoded, run.git('log'), ...run.records(), ...files.map((name) => readFileSync(join(folder, name)))];
  expect(stored.join()).toContain('[AGENT_TOKEN]');
  for (const secret of [FROM_SHELL, WRITTEN, APPLIED]) expect(stored.join()).not.toContain(secret);
});
