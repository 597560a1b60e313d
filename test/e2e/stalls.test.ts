import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { endpoint } from '../support/endpoint.ts';
import { night } from '../support/night.ts';
import { until, writeFiles } from '../support/scratch.ts';
import { workspace } from './exec/workspace.ts';

const oneLine = (text) => text.replace(/\s+/g, ' ');

test('an actor that keeps failing in unknown words is told of everywhere, costs no other turn, and keeps its instructions', async () => {
  const phone = await endpoint();
  const run = night({
    env: { NTFY_URL: `${phone.url}/night` },
    script: { actor: ({ n, name, fail }) => void (n > 1 && name !== 'mended' && fail('SSO session lapsed')) },
    config: { limits: { backoff: [0, 0, '1h'] }, stop: { max_iterations: 5 } },
  });
  await run.ouroboros('run');
  await run.when(({ waiting, iterations }) => waiting && iterations[3]?.endedAt);

  const { needs, blocked } = await run.status();
  expect(blocked).toEqual([]);
  expect(needs).toMatchObject([{ kind: 'failing', text: expect.stringMatching(/actor.*3 times.*SSO session lapsed/) }]);
  expect(oneLine(await run.ouroboros('status'))).toMatch(/^Needs you.*SSO session lapsed/);
  expect(await run.ouroboros('list')).toMatch(/project.*needs you/);
  expect(await run.ouroboros('report')).toMatch(/## Needs you\n\n.*SSO session lapsed/);
  await until(() => phone.requests.some(({ body, headers }) => /needs you/.test(headers.title) && /SSO/.test(body)));
  expect(run.calls().map(({ role }) => role)).toEqual(['actor', 'critic', 'scribe', 'actor', 'actor', 'actor']);

  writeFiles(run.folder, {
    'config.yml': run.configText({
      roles: { actor: run.agent('mended') },
      limits: { backoff: [0, 0, '1h'] },
      stop: { max_iterations: 5 },
    }),
  });
  await run.ouroboros('config', 'apply', join(run.folder, 'config.yml'));

  const report = await run.stopped();
  expect(report.needs).toEqual([]);
  expect(report.iterations.map(({ outcome }) => outcome)).toEqual(['kept', 'failed', 'failed', 'failed', 'kept']);
  expect(run.prompt('actor', 5)).toContain('Now do unit 2.');
});

test('a critic that never answers in JSON gives way to the next, and with none left the run says so and waits', async () => {
  const run = night({
    script: { critic: ({ n, name }) => (name === 'first' || n > 1 ? 'Looks fine to me.' : undefined) },
    config: (agent) => ({
      roles: { critic: { fallback: [agent('second')] } },
      scribe: 'rules',
      limits: { backoff: [0, 0, '1h'] },
    }),
  });
  await run.ouroboros('run');
  await run.when(({ waiting }) => waiting?.reason === 'failing');

  expect(run.calls('critic', 1).map(({ name }) => name)).toEqual(['first', 'first', 'second']);
  expect(run.calls('critic', 2).map(({ name }) => name)).toEqual(['first', 'second', 'second', 'second']);
  expect(run.view().iterations[0].outcome).toBe('kept');
  const told = { kind: 'failing', text: expect.stringMatching(/critic.*3 times.*no valid JSON/) };
  expect((await run.status()).needs).toMatchObject([told, told]);
});

test('a lost network is named, probed by the host without filling the history, and left behind when it returns', async () => {
  const run = night({
    script: {
      actor: ({ fs, fail }) => void (fs.existsSync('../offline') && fail('getaddrinfo ENOTFOUND api.example.com')),
    },
    config: { critic: 'rules', scribe: 'rules' },
  });
  writeFiles(run.folder, { offline: '' });
  await run.ouroboros('run', '--max-iterations', '1');
  await run.when(({ waiting, blocks }) => waiting && blocks[0].count === 4);

  const status = await run.status();
  expect(status).toMatchObject({ blocked: [{ reason: 'network' }], needs: [{ kind: 'network' }] });
  expect(status.now).toContain('waiting for the network');
  rmSync(join(run.folder, 'offline'));

  expect(await run.stopped()).toMatchObject({ needs: [], blocked: [], iterations: [{ outcome: 'kept' }] });
  const { events } = await (await run.home.client()).workflow.getHandle(status.temporal.workflowId).fetchHistory();
  const steps = events.map((event) => event.activityTaskScheduledEventAttributes?.activityType.name);
  // The first block is so short that it can be over before anything waits for it.
  const byWorkflow = steps.filter((name) => name === 'noteWait').length;
  expect([2, 3]).toContain(byWorkflow);
  expect(run.view().waits).toHaveLength(byWorkflow + 1);
});

test('a loop leaves a session that keeps failing, finds its program again, and says when its folder is gone', async () => {
  const loop = workspace(
    async ({ n, resumed, gate, refuse }) => {
      if (resumed && n < 4) refuse('The request is not valid.');
      if (n === 4) await gate('fourth');
    },
    { config: { limits: { backoff: [0] } } },
  );
  await loop.exec('stateful_ralph', '--max-iterations', '5', '--detach');
  await loop.claude.reached('fourth');
  expect(loop.claude.calls().map(({ resumed }) => resumed)).toEqual([false, true, true, false]);

  const [program, away] = [join(loop.claude.env.CLAUDE_CONFIG_DIR, 'bin/claude'), `${loop.root}-renamed`];
  const status = async () =>
    JSON.parse((await loop.attempt(['status', loop.launch().runId, '--json'], { cwd: loop.folder })).stdout);
  renameSync(loop.root, away);
  renameSync(program, `${program}.old`);
  loop.claude.open('fourth');
  await loop.when(({ fault }) => fault?.count >= 3);
  expect((await status()).needs).toMatchObject([
    { kind: 'fault', text: expect.stringContaining(`${loop.root} is missing`) },
  ]);

  renameSync(away, loop.root);
  await loop.when(({ waiting }) => waiting?.reason === 'missing');
  expect(loop.view().fault).toBeNull();
  renameSync(`${program}.old`, program);
  expect(await loop.stopped()).toMatchObject({ stopReason: 'max_iterations', needs: [] });
  expect(loop.rounds()).toEqual([1, 2, 3, 4, 5]);
});
