// A released build starts runs and is cut off. This checkout's build finishes them, in the same home and database.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CLI } from '../support/host.ts';
import { night } from '../support/night.ts';
import { hostProcesses, killAll, reboot } from '../support/outage.ts';
import { until, writeFiles } from '../support/scratch.ts';
import { RELEASES, releasedCli } from './releases.ts';
import { homeWith, startLoop } from './support.ts';

const CUTS = [
  { name: 'while its host is still running', cut: () => {}, agentsSurvive: true },
  { name: 'after its host has died', cut: (home) => killAll(hostProcesses(home)), agentsSurvive: true },
  { name: 'after a reboot', cut: reboot, agentsSurvive: false },
];

/** Each starts a run and holds it in its second iteration. It gives the run, and a function that sees it to its end. */
const STORIES = [
  inActorTurn,
  inCriticTurn,
  inCheck,
  inLimitWait,
  (home) => loopInTurn(home, { commit: false }),
  (home) => loopInTurn(home, { commit: true }),
  (home) => loopInLimitWait(home, { commit: false }),
  (home) => loopInLimitWait(home, { commit: true }),
];

describe.each(RELEASES)('an upgrade from $version', (release) => {
  test.each(CUTS)('$name finishes runs from a turn, a check and a limit wait', async ({ cut, agentsSurvive }) => {
    const home = homeWith(releasedCli(release));
    const stories = await Promise.all(STORIES.map((start) => start(home)));
    const runs = stories.map(({ run }) => run);

    await cut(home, runs);
    await upgrade(home, runs);

    await Promise.all(stories.map(({ finish }) => finish(agentsSurvive)));
  });

  test('finishes a run that has crossed continue-as-new, with its count and its blocks', async () => {
    const home = homeWith(releasedCli(release));
    const run = night({
      home,
      script: {
        actor: async ({ name, fs, fail, gate }) => {
          if (name === 'first') fail("You've hit your usage limit. Try again in 5 hours.");
          if (fs.existsSync('../crossed')) await gate('cut');
        },
      },
      config: (agent) => ({
        checks: ['true'],
        roles: { actor: { fallback: [agent('second')] }, critic: agent('second'), scribe: agent('second') },
      }),
    });
    await run.ouroboros('run');
    // How many iterations fill a history depends on the machine's speed.
    const workflow = (await home.client()).workflow.getHandle(run.launch().workflowId);
    const first = (await workflow.describe()).runId;
    await vi.waitUntil(async () => (await workflow.describe()).runId !== first, { timeout: 240_000, interval: 500 });
    writeFiles(run.folder, { crossed: '' });
    await run.reached('cut');
    const last = run.calls().at(-1).n + 1;
    await run.ouroboros('config', 'apply', '--max-iterations', String(last));

    await killAll(hostProcesses(home));
    await upgrade(home, [run]);
    run.open('cut');

    await expectKept(run, last);
    await expectWholeMemory(run, last);
    expect(run.calls('actor').map(({ n, name }) => `${n} ${name}`)).toEqual([
      '1 first',
      ...upTo(last).map((n) => `${n} second`),
    ]);
  });
});

async function inActorTurn(home) {
  const run = await startRun(home, {
    script: {
      actor: async ({ n, again, write, gate }) => {
        if (n !== 2 || again) return;
        write('half.txt', 'Half of it.\n');
        await gate('cut');
      },
    },
  });
  await run.reached('cut');

  async function finish(agentsSurvive) {
    if (agentsSurvive) await openOnceAttached(run);
    await expectFinishedRun(run, { repeated: agentsSurvive ? null : 'actor', alsoWritten: ['half.txt'] });
    expect(run.prompt('actor', 2).includes('its partial work is still in the tree')).toBe(!agentsSurvive);
  }
  return { run, finish };
}

async function inCriticTurn(home) {
  const run = await startRun(home, {
    script: { critic: async ({ n, again, gate }) => void (n === 2 && !again && (await gate('cut'))) },
  });
  await run.reached('cut');

  async function finish(agentsSurvive) {
    if (agentsSurvive) await openOnceAttached(run);
    await expectFinishedRun(run, { repeated: agentsSurvive ? null : 'critic' });
  }
  return { run, finish };
}

async function inCheck(home) {
  const waitOnce = `if [ -e work-2.txt -a ! -e ../at-cut ]; then
    touch litter ../at-cut
    while [ -e ../at-cut -a ! -e ../open-cut ]; do sleep 0.2; done
  fi`;
  const run = await startRun(home, { config: { checks: [{ name: 'slow', run: waitOnce }] } });
  await run.reached('cut');

  async function finish(agentsSurvive) {
    if (agentsSurvive) await openOnceAttached(run);
    const { iterations } = await expectFinishedRun(run, { repeated: null });
    expect(iterations[1].checks).toMatchObject([{ name: 'slow', status: 'passed' }]);
    expect(run.read('litter')).toBeNull();
  }
  return { run, finish };
}

async function inLimitWait(home) {
  const run = await startRun(home, {
    script: {
      actor: ({ n, again, write, fail }) => {
        if (n !== 2 || again) return;
        write('half.txt', 'Half of it.\n');
        fail("You've hit your usage limit. Try again in 5 hours.");
      },
    },
  });
  const endWait = await reachWait(run);

  async function finish() {
    await endWait();
    await expectFinishedRun(run, { repeated: 'actor', alsoWritten: ['half.txt'] });
  }
  return { run, finish };
}

async function loopInTurn(home, { commit }) {
  const script = async ({ n, fs, gate }) => {
    fs.writeFileSync(`work-${n}.txt`, `${n}\n`);
    if (n !== 2 || fs.existsSync('half.txt')) return;
    fs.writeFileSync('half.txt', 'Half of it.\n');
    await gate('cut');
  };
  const run = await startLoop(home, script, ...loopFlags(commit));
  await run.reached('cut');

  async function finish(agentsSurvive) {
    if (agentsSurvive) await openOnceAttached(run);
    await expectFinishedLoop(run, { commit, rounds: agentsSurvive ? [1, 2, 3] : [1, 2, 2, 3] });
  }
  return { run, finish };
}

async function loopInLimitWait(home, { commit }) {
  const script = ({ n, fs, hitLimit }) => {
    fs.writeFileSync(`work-${n}.txt`, `${n}\n`);
    if (n !== 2 || fs.existsSync('half.txt')) return;
    fs.writeFileSync('half.txt', 'Half of it.\n');
    hitLimit();
  };
  const run = await startLoop(home, script, ...loopFlags(commit));
  const endWait = await reachWait(run);

  async function finish() {
    await endWait();
    await expectFinishedLoop(run, { commit, rounds: [1, 2, 2, 3] });
  }
  return { run, finish };
}

async function startRun(home, options) {
  const run = night({ home, ...options });
  await run.ouroboros('run', '--max-iterations', '3');
  return run;
}

function loopFlags(commit) {
  return ['-a', 'claude', '--max-iterations', '3', ...(commit ? ['--commit'] : [])];
}

/** Installs this checkout's build, and uses it as a person would: a look at the runs, then `up`. */
async function upgrade(home, runs) {
  // If this build cannot continue the runs, it cannot stop them either, and each try would take half a minute.
  onTestFinished(async () => {
    await reboot(home, runs);
    rmSync(join(home.folder, 'runs'), { recursive: true });
  });
  const before = home.state();
  home.install(CLI);

  const listed = JSON.parse(await runs[0].ouroboros('list', '--json'));
  const state = expect.stringMatching(before.running ? /^(running|waiting)$/ : /^interrupted$/);
  expect(listed).toMatchObject(runs.map(() => ({ state })));

  await runs[0].ouroboros('up');
  const { id } = JSON.parse(readFileSync(join(CLI, '../build.json'), 'utf8'));
  await until(() => readFileSync(join(home.folder, 'bin/ouroboros'), 'utf8').includes(id));
  expect(home.state().pids.worker).not.toBe(before.pids.worker);
}

/** Lets the released build's agent or check go on, once the new worker has taken up the step that watches it. */
async function openOnceAttached(run) {
  const workflow = (await run.home.client()).workflow.getHandle(run.launch().workflowId);
  const isOurs = ({ lastWorkerIdentity }) => Number.parseInt(lastWorkerIdentity, 10) === run.home.state().pids.worker;
  await until(async () => (await workflow.describe()).raw.pendingActivities.some(isOurs));
  run.open('cut');
}

/** Waits for the limit wait. Gives a function that checks that it still has the same end, and cuts it short. */
async function reachWait(run) {
  await run.when(({ waiting }) => waiting);
  const { waitingUntil, blocked } = await run.status();
  const turns = run.calls().length;
  return async () => {
    expect(await run.status()).toMatchObject({ state: 'waiting', waitingUntil, blocked });
    expect(run.calls()).toHaveLength(turns);
    await run.ouroboros('refresh');
  };
}

/** `repeated` is the role whose turn in iteration 2 never finished, and so must be taken twice. */
async function expectFinishedRun(run, { repeated, alsoWritten = [] }) {
  const report = await expectKept(run, 3);
  const turns = upTo(3).flatMap((n) => ['actor', 'critic', 'scribe'].map((role) => `${n} ${role}`));
  expect(run.calls().map(({ n, role }) => `${n} ${role}`)).toEqual(
    turns.flatMap((turn) => (turn === `2 ${repeated}` ? [turn, turn] : [turn])),
  );
  expectActorCommitted(run, [...alsoWritten, 'work-1.txt', 'work-2.txt', 'work-3.txt']);
  await expectWholeMemory(run, 3);
  // The critic's reply and the scribe's records reach the next actor, whichever build stored them.
  expect(run.prompt('actor', 2)).toContain('Now do unit 2.');
  for (const text of ['Now do unit 3.', 'Work 1', 'Work 2']) expect(run.prompt('actor', 3)).toContain(text);
  return report;
}

async function expectFinishedLoop(run, { commit, rounds }) {
  const { outputTokens } = await expectKept(run, 3);
  expect(outputTokens).toBe(300);
  expect(run.calls().map(({ n }) => n)).toEqual(rounds);
  expect(new Set(run.calls().map(({ session }) => session)).size).toBe(1);

  const files = ['half.txt', 'work-1.txt', 'work-2.txt', 'work-3.txt'];
  if (commit) return expectActorCommitted(run, files);
  expect(run.git('status', '--porcelain').split('\n')).toEqual(files.map((file) => `?? ${file}`));
  expect(run.git('log', '--all', '--format=%s')).toBe('Start');
}

async function expectKept(run, count) {
  const report = await run.stopped();
  expect(report).toMatchObject({
    stopReason: 'max_iterations',
    needs: [],
    iterations: upTo(count).map((n) => ({ n, outcome: 'kept' })),
  });
  return report;
}

function expectActorCommitted(run, files) {
  function committedIn(steps) {
    const log = run.git('log', '-E', `--grep=^Ouroboros-Step: (${steps})$`, '--format=', '--name-only');
    return [...new Set(log.split('\n').filter(Boolean))].sort();
  }
  expect(run.git('branch', '--show-current')).toMatch(/^ouroboros\//);
  expect(committedIn('work|partial')).toEqual(files);
  expect(committedIn('person')).toEqual([]);
  expect(run.git('status', '--porcelain')).toBe('');
}

/** The charter has a record, each iteration has one, and every digest and reference holds. */
async function expectWholeMemory(run, iterations) {
  expect(run.records()).toHaveLength(1 + iterations);
  await run.ouroboros('mem', 'check');
}

function upTo(count) {
  return Array.from({ length: count }, (_, index) => index + 1);
}
