import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { scratchHome } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { hostProcesses, killAll, signalAll, turnProcesses } from '../../support/outage.ts';
import { until } from '../../support/scratch.ts';
import { ACTOR_ONLY, committedBy, endings, finished, HALF_WAY, launchTo, livingAgents } from './support.ts';

test('one agent works on while the worker, the server, both, and the host are killed, and its result is used', async () => {
  const home = scratchHome();
  const run = night({ home, script: HALF_WAY, config: ACTOR_ONLY });
  await launchTo('half', run);
  const client = await home.client();

  async function watchedAgain() {
    const since = Date.now();
    await until(async () => {
      const found = await client.workflow
        .getHandle(run.launch().workflowId)
        .describe()
        .catch(() => null);
      const turn = found?.raw.pendingActivities.find(({ activityType }) => activityType.name === 'actorTurn');
      const beat = Number(turn?.lastHeartbeatTime?.seconds) * 1000;
      return beat > since && Number.parseInt(turn.lastWorkerIdentity, 10) === home.state().pids.worker;
    });
    expect(livingAgents(run)).toHaveLength(1);
  }

  for (const names of [['worker'], ['server'], ['worker', 'server']]) {
    await killAll(hostProcesses(home, names));
    await watchedAgain();
  }

  // With only the host gone, its server and worker finish the run.
  await killAll(hostProcesses(home, ['host']));
  expect(await run.status()).toMatchObject({ state: 'running', needs: [] });
  run.open('half');
  expect(await finished(run, 1)).toMatchObject({ stopReason: 'max_iterations', iterations: [{ outcome: 'kept' }] });
  expect(endings(run)).toEqual(['ok']);
  expect(committedBy(run, 'work')).toEqual(['half.txt', 'work-1.txt']);
});

test('a freeze past the heartbeat timeout repeats no turn, and a turn frozen with it is asleep, not timed out', async () => {
  const home = scratchHome();
  const awake = night({ home, script: HALF_WAY, config: ACTOR_ONLY });
  const asleep = night({ home, script: HALF_WAY, config: { ...ACTOR_ONLY, roles: { actor: { timeout: '15s' } } } });
  await launchTo('half', awake);
  await launchTo('half', asleep);

  const frozen = [...hostProcesses(home, ['worker', 'server']), ...turnProcesses(asleep)];
  signalAll(frozen, 'SIGSTOP');
  await sleep(15_500).finally(() => signalAll(frozen, 'SIGCONT'));
  // A timeout would fire at the supervisor's first look at its clock.
  await sleep(300);
  for (const run of [awake, asleep]) run.open('half');

  for (const run of [awake, asleep]) {
    expect((await finished(run, 1)).iterations).toMatchObject([{ outcome: 'kept' }]);
    expect(endings(run)).toEqual(['ok']);
  }
  expect((await asleep.report()).asleepSeconds).toBeGreaterThanOrEqual(15);
  expect(await asleep.ouroboros('report')).toMatch(/The machine was asleep for \d+s/);
});
