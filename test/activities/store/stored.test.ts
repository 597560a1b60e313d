import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { journalPath, note, readView } from '../../../activities/store/journal.ts';
import { readLaunch, runPath } from '../../../activities/store/launch.ts';
import { readLedger } from '../../../activities/workspace/transaction/ledger.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { storedConfigSchema } from '../../../core/config/stored.ts';
import { loopStateSchema } from '../../../core/loop/loop-state.ts';
import { parseState } from '../../../core/run/state.ts';
import { hostRecord } from '../../../worker/host/state.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

const RELEASED = join(import.meta.dirname, '../../fixtures/released/0.1.0/home');
const runId = readdirSync(join(RELEASED, 'runs')).find((name) => name.startsWith('run-'));

beforeEach(() => {
  vi.stubEnv('OUROBOROS_HOME', scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  cpSync(RELEASED, process.env.OUROBOROS_HOME, { recursive: true });
});

function editLaunch(edit) {
  const launch = JSON.parse(readFileSync(runPath(runId, 'launch.json'), 'utf8'));
  edit(launch);
  writeFileSync(runPath(runId, 'launch.json'), JSON.stringify(launch));
}

test('a stored config has the default of every key that it lacks', () => {
  // An upgrade removes no transcript of an earlier release's run.
  expect(storedConfigSchema.parse({})).toEqual({ ...defaultConfig(), retention: null });
  editLaunch(({ config }) => {
    delete config.report;
    delete config.git.tag_on_accept;
  });
  expect(readLaunch(runId).config).toMatchObject({
    report: defaultConfig().report,
    git: { tag_on_accept: true },
    stop: { max_iterations: 22 },
  });
});

test("a workflow's carried state has the default of every field that it lacks", () => {
  expect(parseState({ version: 1, iteration: 7, memory: { rejects: 2 } }, loopStateSchema)).toMatchObject({
    iteration: 7,
    inbox: [],
    memory: { rejects: 2, trees: [], proof: { green: [] } },
  });
});

test('what a newer version stored is refused by name', () => {
  const newer = '{"version":2}';
  writeFiles(process.env.OUROBOROS_HOME, { 'host/state.json': newer, 'ledger.json': newer });
  editLaunch((launch) => Object.assign(launch, { version: 2 }));
  appendFileSync(journalPath(runId), '{"v":2,"type":"unknown"}\n');

  expect(() => readLaunch(runId)).toThrow(/launch\.json is from a newer Ouroboros/);
  expect(() => readView(runId)).toThrow(/journal\.jsonl is from a newer Ouroboros/);
  expect(hostRecord).toThrow(/state\.json is from a newer Ouroboros/);
  expect(() => readLedger({ stateDir: process.env.OUROBOROS_HOME })).toThrow(/ledger\.json is from a newer Ouroboros/);
  expect(() => parseState({ version: 2 }, loopStateSchema)).toThrow("The workflow's state is from a newer Ouroboros");
});

test('a view never changes once it has been read', () => {
  const before = readView(runId);
  const copy = structuredClone(before);
  const launch = readLaunch(runId);
  note(launch, { type: 'iteration_started', n: 99 });
  note(launch, { type: 'iteration_ended', n: 1, did: 'Something else' });

  expect(readView(runId).iterations[0].did).toBe('Something else');
  expect(readView(runId).iterations.at(-1).n).toBe(99);
  expect(before).toEqual(copy);
  for (const view of [before, readView(runId)]) expect(() => view.iterations[0].turns.pop()).toThrow(TypeError);
});
