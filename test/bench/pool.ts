import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchFolder, until } from '../support/scratch.ts';
import { machine, poolWorker, pushedProject, startCluster } from '../support/team.ts';

const WORKERS = 2;
const PATIENCE_MS = 60 * 60_000;

/**
 * Runs many runs at once on two pool workers, with one real server and one git remote, all on this machine.
 * The agents are shell lines that answer at once. Every first actor waits until all the runs have one, which proves
 * that they are live together; the clock for the iterations starts when they are let go. Call it inside a vitest test.
 */
export async function benchmarkPool({ runs = 50, iterations = 3 } = {}) {
  const cluster = await startCluster();
  onTestFinished(cluster.end);
  const folder = scratchFolder();
  const arrived = join(folder, 'arrived');
  mkdirSync(arrived);
  const project = pushedProject({ config: { roles: cast(folder) } });
  const laptop = machine(cluster);
  for (let n = 1; n <= runs; n++) {
    const flags = ['--repo', project.url, '--run-name', `run-${n}`, '--max-iterations', String(iterations)];
    await laptop.ouroboros('run', '--pool', 'bench', ...flags);
  }

  const startedAt = Date.now();
  const terms = ['--allow', project.url, '--slots', String(Math.ceil(runs / WORKERS))];
  const workers = Array.from({ length: WORKERS }, () => poolWorker(cluster, 'bench', terms));
  await until(() => readdirSync(arrived).length === runs, PATIENCE_MS);
  const allLiveAt = Date.now();
  await laptop.ouroboros('list');
  const listMs = Date.now() - allLiveAt;

  const releasedAt = Date.now();
  mkdirSync(join(folder, 'go'));
  const launches = workers.flatMap((worker) => worker.launches());
  await Promise.all(launches.map(({ workflowId }) => cluster.client.workflow.getHandle(workflowId).result()));
  const workingMs = Date.now() - releasedAt;

  const subjects = project.remote('log', '--format=%s', '--branches=ouroboros/*').split('\n');
  const count = (start) => subjects.filter((subject) => subject.startsWith(start)).length;
  const pushedIterations = count('Record r-');
  return {
    runs,
    runsPerWorker: workers.map((worker) => worker.launches().length),
    secondsUntilAllLive: (allLiveAt - startedAt) / 1000,
    secondsWorking: workingMs / 1000,
    expectedIterations: runs * iterations,
    pushedIterations,
    iterationsPerMinute: pushedIterations / (workingMs / 60_000),
    repeatedTurns: readFileSync(join(folder, 'turns'), 'utf8').length - runs * iterations,
    takeovers: count('Take lease') - runs,
    listMs,
    workerPeakMb: workers.map(({ child }) => peakMb(child.pid)),
    serverPeakMb: peakMb(cluster.server.pid),
  };
}

function cast(folder) {
  const shell = (script) => ({ command: ['/bin/sh', '-c', `cat >/dev/null; ${script}`, 'sh', folder] });
  return {
    actor: shell(
      'printf . >>"$1/turns"; : >"$1/arrived/$OUROBOROS_RUN"; while [ -d "$1" ] && [ ! -d "$1/go" ]; do sleep 1; done;' +
        ' echo "$OUROBOROS_RUN" >"work-$OUROBOROS_ITERATION.txt"; echo "Subject: Add work"',
    ),
    critic: shell(`echo '{"verdict":"continue"}'`),
    scribe: shell(`echo '{"title":"Work"}'`),
  };
}

function peakMb(pid) {
  return Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024);
}
