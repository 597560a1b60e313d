import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { charterInForce } from '../../../activities/store/charter.ts';
import { damagedFiles, takeUntoldDamage } from '../../../activities/store/damage-log.ts';
import { hasEnvironment, savedEnvironment, saveEnvironment } from '../../../activities/store/environment.ts';
import { isHalted, lostCause } from '../../../activities/store/halt.ts';
import { homePath } from '../../../activities/store/home.ts';
import { forgetJournal, journalPath, note, readView } from '../../../activities/store/journal.ts';
import { readLaunch, runPath, writeLaunch } from '../../../activities/store/launch.ts';
import { machineId } from '../../../activities/store/machine-id.ts';
import { ownerKey } from '../../../activities/store/owner-key.ts';
import { allRuns } from '../../../activities/store/runs.ts';
import { scratchFolder } from '../../support/scratch.ts';

const RELEASED = join(import.meta.dirname, '../../fixtures/released/0.1.0/home');
const runId = readdirSync(join(RELEASED, 'runs')).find((name) => name.startsWith('run-'));

const DAMAGES = Object.entries({
  zeros: (bytes) => bytes.fill(0),
  'cut short': (bytes) => bytes.subarray(0, bytes.length >> 1),
  empty: () => '',
  'another shape': () => '[]',
});

function damage(file, change) {
  writeFileSync(file, change(readFileSync(file)));
  return readFileSync(file);
}

beforeEach(() => {
  vi.stubEnv('OUROBOROS_HOME', scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  cpSync(RELEASED, homePath(), { recursive: true });
  forgetJournal(runId);
});

test.each(DAMAGES)('a launch, a key, an id and a journal that are %s are set aside and restored', (_name, change) => {
  const launch = readLaunch(runId);
  writeLaunch(launch);
  note(launch, { type: 'slept', ms: 1 });
  const before = [launch, ownerKey(), machineId(), readView(runId)];
  const files = [runPath(runId, 'launch.json'), homePath('owner.key'), homePath('machine-id'), journalPath(runId)];
  const damaged = files.map((file) => damage(file, change));
  forgetJournal(runId);

  expect([readLaunch(runId), ownerKey(), machineId(), readView(runId)]).toEqual(before);

  const saved = files.map((file) => damagedFiles().find((each) => each.saved.startsWith(file)).saved);
  expect(saved.map((file) => readFileSync(file))).toEqual(damaged);
  expect(takeUntoldDamage()).toHaveLength(4);
  expect(takeUntoldDamage()).toEqual([]);
  rmSync(saved[0]);
  expect(damagedFiles()).toHaveLength(3);
});

test('a process that has read a journal follows it when it is cut short, and a torn last line is no damage', () => {
  const launch = readLaunch(runId);
  const { asleepMs } = readView(runId);
  note(launch, { type: 'slept', ms: 1 });
  damage(journalPath(runId), (bytes) => `${bytes}{"v":1,"ty`);
  note(launch, { type: 'slept', ms: 2 });
  expect([readView(runId).asleepMs, damagedFiles()]).toEqual([asleepMs + 3, []]);

  damage(journalPath(runId), (bytes) => bytes.subarray(0, 2000));
  note(launch, { type: 'slept', ms: 4 });
  expect(readView(runId).asleepMs).toBe(asleepMs + 7);
});

test('a damaged copy is mended from the file', () => {
  const launch = readLaunch(runId);
  writeLaunch(launch);
  for (const name of ['launch.json.copy', 'launch.json']) {
    damage(runPath(runId, name), () => '{');
    expect(readLaunch(runId)).toEqual(launch);
  }
});

test('a launch with no copy hides only its own run, and frees it', () => {
  const others = allRuns().filter((launch) => launch.runId !== runId);
  saveEnvironment(runId, { TOKEN: 'planted' });
  damage(runPath(runId, 'launch.json'), () => '{');

  expect(allRuns()).toEqual(others);
  expect(hasEnvironment(runId)).toBe(false);
  expect(takeUntoldDamage()).toEqual([expect.stringMatching(/launch\.json was damaged.*Its branch is kept/)]);
});

test.each([
  ['environment.json', () => expect(() => savedEnvironment(runId)).toThrow('environment.json is damaged')],
  ['charter.json', () => expect(() => charterInForce(readLaunch(runId))).toThrow('no charter')],
])('a run whose %s has no copy starts no more turns, and says why', (name, read) => {
  writeFileSync(runPath(runId, name), '{');
  read();
  expect(lostCause(readLaunch(runId))).toBe(`${runPath(runId, name)} was damaged.`);
  expect(isHalted(readLaunch(runId))).toBe(true);
});

test('a file from a newer version is never set aside, even with a copy', () => {
  writeLaunch(readLaunch(runId));
  const newer = damage(runPath(runId, 'launch.json'), () => '{"version":2}');

  expect(() => readLaunch(runId)).toThrow('newer Ouroboros');
  expect(readFileSync(runPath(runId, 'launch.json'))).toEqual(newer);
  expect(existsSync(homePath('damaged'))).toBe(false);
});
