import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { homeAt } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { writeFiles } from '../../support/scratch.ts';
import { smallDisk } from './small-disk.ts';
import { ACTOR_ONLY, committedBy, finished, launchTo } from './support.ts';

/** It has done all its writing by the gate, and more than would fit in the room that a stopped run gives back. */
const WRITTEN = {
  actor: async ({ write, sh, gate }) => {
    sh('head -c 8000000 /dev/urandom > work.bin');
    write('work.txt', 'All of it.\n');
    await gate('written');
    return 'Subject: Add the work';
  },
};

/** Set in mid-turn, since on a busy machine one set at the launch could come before the turn. */
async function passDeadline(run) {
  writeFiles(run.root, { '.ouroboros/config.yml': run.configText({ ...ACTOR_ONLY, stop: { after: '1s' } }) });
  await run.ouroboros('config', 'apply');
  await run.when(({ stops }) => stops.deadline && Date.now() > stops.deadline.at);
}

async function reported(run) {
  await run.when(({ fault }) => fault?.count >= 2);
  const { state, needs } = await run.status();
  expect({ state, needs }).toMatchObject({ state: 'running', needs: [{ kind: 'fault' }] });
  return needs[0].text;
}

test('a deleted checkout is reported and waited for, and does not keep stop or a deadline from working', async () => {
  const runs = [0, 1, 2].map(() => night({ script: WRITTEN, config: ACTOR_ONLY }));
  const [restored, stopped, timed] = runs;
  await Promise.all(runs.map((run) => launchTo('written', run)));
  await passDeadline(timed);

  cpSync(restored.root, join(restored.folder, 'backup'), { recursive: true });
  for (const run of runs) {
    rmSync(run.root, { recursive: true });
    run.open('written');
  }
  const away = (run, ...args) => run.attempt([...args, run.launch().runId], { cwd: run.folder });
  await restored.when(({ fault }) => fault?.count >= 2);
  expect((await away(restored, 'status')).stdout.replace(/\s+/g, ' ')).toMatch(/Needs you.*The checkout .* is missing/);
  renameSync(join(restored.folder, 'backup'), restored.root);
  expect(await away(stopped, 'stop')).toMatchObject({ exitCode: 0 });

  expect(await finished(restored, 1)).toMatchObject({ stopReason: 'max_iterations', iterations: [{ n: 1 }] });
  expect(restored.git('show', 'ouroboros/run:work.txt')).toBe('All of it.');
  expect(await stopped.when((view) => view.stopped)).toMatchObject({ reason: 'user' });
  expect(await timed.when((view) => view.stopped)).toMatchObject({ reason: 'after' });
  for (const run of [stopped, timed]) {
    expect(run.calls()).toHaveLength(1);
    expect(existsSync(run.root)).toBe(false);
  }
});

test('a full disk is reported and waited out, and does not keep stop or a deadline from working', async () => {
  const disk = smallDisk();
  const home = homeAt(join(disk.folder, 'home'));
  onTestFinished(home.end);
  const runs = [0, 1, 2].map(() => night({ home, within: disk.folder, script: WRITTEN, config: ACTOR_ONLY }));
  const [patient, stopped, timed] = runs;
  await Promise.all(runs.map((run) => launchTo('written', run)));
  await passDeadline(timed);

  disk.fill(...runs.map(({ root }) => root));
  for (const run of runs) run.open('written');
  expect(await reported(patient)).toMatch(/no space left|is full|git \S+ failed/i);
  await stopped.ouroboros('stop');
  expect(await finished(stopped, 1)).toMatchObject({ stopReason: 'user' });
  expect(await finished(timed, 1)).toMatchObject({ stopReason: 'after' });
  disk.free();

  expect(await finished(patient, 1)).toMatchObject({ needs: [], iterations: [{ outcome: 'kept' }] });
  expect(committedBy(patient, 'work')).toEqual(['work.bin', 'work.txt']);
  for (const run of runs) expect(run.read('work.txt')).toBe('All of it.\n');
});
