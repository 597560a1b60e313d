// What each release stored. A failure here means that users' runs would break: mend the code, never the fixture.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readCharter, readConfig } from '../../activities/launch/user-files.ts';
import { readTasks } from '../../activities/store/backlog.ts';
import { readLaunch } from '../../activities/store/launch.ts';
import { readSchedule, readScheduleState } from '../../activities/store/schedule.ts';
import { readLedger } from '../../activities/workspace/transaction/ledger.ts';
import { replayAll } from '../support/histories.ts';
import { scratchHome } from '../support/host.ts';
import { makeRepository, scratchFolder } from '../support/scratch.ts';

const RELEASED = join(import.meta.dirname, '../fixtures/released');

describe.each(readdirSync(RELEASED))('what %s stored', (version) => {
  const stored = (...parts) => join(RELEASED, version, ...parts);

  test('replays, and would not if a step had been renamed', async () => {
    const names = readdirSync(stored('histories'));
    const texts = names.map((name) => gunzipSync(readFileSync(stored('histories', name))).toString());
    const altered = texts[names.indexOf('ouroboros-stopped-1.json.gz')].replace('"actorTurn"', '"actorsTurn"');

    const errors = await replayAll([...texts, altered].map((text) => JSON.parse(text)));

    expect(errors.pop()?.name).toBe('DeterminismViolationError');
    expect(names.map((name, index) => [name, errors[index]])).toEqual(names.map((name) => [name, undefined]));
  });

  test('gives the same reports', async () => {
    const home = scratchHome();
    cpSync(stored('home'), home.folder, { recursive: true });

    for (const runId of readdirSync(stored('home/runs'))) {
      const { stdout } = await home.ouroboros(['report', runId, '--json']);
      expect(JSON.parse(stdout)).toMatchObject(JSON.parse(readFileSync(stored('reports', `${runId}.json`), 'utf8')));
    }
  });

  test('has ledgers, task lists and schedules of which every field is read', () => {
    const home = scratchHome();
    cpSync(stored('home'), home.folder, { recursive: true });
    const readers = {
      'ledger.json': (path) => readLedger({ stateDir: join(home.folder, dirname(path)) }),
      'launch.json': (path) => readLaunch(basename(dirname(path))),
      'tasks.json': (path) => ({ tasks: readTasks(basename(dirname(path))) }),
      'schedule.json': (path) => readSchedule(basename(dirname(path))),
      'state.json': (path) => readScheduleState(basename(dirname(path))),
    };

    for (const path of readdirSync(stored('home'), { recursive: true }).filter((each) => basename(each) in readers)) {
      const { version: _, ...fields } = JSON.parse(readFileSync(stored('home', path), 'utf8'));
      expect(
        home.inside(() => readers[basename(path)](path)),
        path,
      ).toMatchObject(fields);
    }
  });

  test('has a config, a charter and a memory that open and can be added to', async () => {
    const cwd = makeRepository(scratchFolder());
    cpSync(stored('checkout'), cwd, { recursive: true });
    const mem = (...args) => scratchHome().ouroboros(['mem', ...args], { cwd, input: '## What\nMore.\n' });

    expect(readConfig(cwd).notes).toEqual([]);
    expect(readCharter(cwd, '.ouroboros/goal.md').criteria.map(({ id }) => id)).toEqual([
      'gap-work-finished',
      'gap-second-unit-exists',
    ]);
    const lesson = version === '0.1.0' ? 'Dead end' : 'Fix and resubmit';
    expect((await mem('orient')).stdout).toContain(`${lesson}: Work 3`);
    expect(await mem('record', '--title', 'Later', '--body', '-', '--none', 'a test')).toMatchObject({ exitCode: 0 });
    expect(await mem('check')).toMatchObject({ exitCode: 0 });
  });
});
