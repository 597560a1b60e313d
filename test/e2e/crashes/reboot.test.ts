import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { scratchHome } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { killAll, latestClaim, reboot } from '../../support/outage.ts';
import { writeFiles } from '../../support/scratch.ts';
import { ACTOR_ONLY, committedBy, endings, finished, HALF_WAY, launchTo, livingAgents } from './support.ts';

const TOLD = 'its partial work is still in the tree';

test('after a reboot runs go on from a turn, a check and a wait, and a person’s edits are kept as theirs', async () => {
  const home = scratchHome();
  const inTurn = night({ home, script: HALF_WAY, config: ACTOR_ONLY });
  const hangOnce = 'if [ -e work-1.txt -a ! -e ../at-check ]; then touch litter ../at-check; sleep 600; fi';
  const inCheck = night({ home, config: { ...ACTOR_ONLY, checks: [{ name: 'slow', run: hangOnce }] } });
  const inWait = night({
    home,
    script: {
      actor: ({ again, fail }) => void (again || fail('You have hit your usage limit. Try again in 20 seconds.')),
    },
    config: ACTOR_ONLY,
  });
  const runs = [inTurn, inCheck, inWait];
  await Promise.all([launchTo('half', inTurn), launchTo('check', inCheck)]);
  await inWait.ouroboros('run', '--max-iterations', '1');
  const { until: due } = await inWait.when(({ waiting }) => waiting);

  await reboot(home, runs);
  expect(await inTurn.status()).toMatchObject({ state: 'interrupted', stage: 'actor', iteration: 1 });
  // Until the timer is due, and an edit can no longer be a dying agent's.
  await sleep(Math.max(2000, due - Date.now()));
  expect(home.state().pids).toEqual({ host: null, server: null, worker: null });
  for (const run of [inTurn, inCheck]) writeFiles(run.root, { 'README.md': 'Mine.\n', 'notes.txt': 'Mine too.\n' });
  await inTurn.ouroboros('resume');

  await Promise.all([finished(inTurn, 2), finished(inCheck, 1), finished(inWait, 2)]);
  for (const run of runs) expect(run.view().iterations).toMatchObject([{ n: 1, outcome: 'kept' }]);
  for (const run of [inTurn, inCheck]) {
    expect(committedBy(run, 'person')).toEqual(['README.md', 'notes.txt']);
    expect(run.read('README.md')).toBe('Mine.\n');
  }
  expect(endings(inTurn)).toEqual(['lost', 'ok']);
  expect(inTurn.calls().map(({ prompt }) => prompt.includes(TOLD))).toEqual([false, true]);
  expect(committedBy(inTurn, 'partial')).toEqual(['half.txt']);
  expect(inCheck.view().iterations[0].checks).toMatchObject([{ status: 'passed' }]);
  expect(inCheck.read('litter')).toBeNull();
  expect(endings(inWait)).toEqual(['limit', 'ok']);

  // `down` ends the agent too, and its turn is taken up again.
  const later = night({ home, script: HALF_WAY, config: ACTOR_ONLY });
  await launchTo('half', later);
  await later.ouroboros('down');
  expect(livingAgents(later)).toEqual([]);
  expect((await later.status()).state).toBe('interrupted');
  await later.ouroboros('up');
  await finished(later, 2);
  expect(endings(later)).toEqual(['cut', 'ok']);
  expect(later.prompt('actor', 1)).toContain(TOLD);
  expect(committedBy(later, 'work')).toEqual(['half.txt', 'work-1.txt']);
});

test('a turn that is lost again and again is taken up three times, and then its work is judged as it stands', async () => {
  const run = night({
    script: {
      actor: async ({ again, write, gate }) => {
        write(`try-${again}.txt`, 'Some.\n');
        await gate(`try-${again}`);
      },
    },
    config: ACTOR_ONLY,
  });
  await run.ouroboros('run', '--max-iterations', '1');

  for (const again of [0, 1, 2, 3]) {
    await run.reached(`try-${again}`);
    expect(livingAgents(run)).toHaveLength(1);
    await killAll([latestClaim(run).supervisor]);
  }

  expect((await finished(run, 4)).iterations).toMatchObject([{ n: 1, record: 'r-0002' }]);
  expect(endings(run)).toEqual(['lost', 'lost', 'lost', 'lost']);
  expect(committedBy(run, 'work')).toEqual(['try-0.txt', 'try-1.txt', 'try-2.txt', 'try-3.txt']);
});
