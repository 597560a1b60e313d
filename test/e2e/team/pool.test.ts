import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { identify } from '../../../activities/store/process-identity.ts';
import { CHARTER } from '../../support/night.ts';
import { attempts, hasSandbox, resultsOf } from '../../support/sandbox.ts';
import { scratchFolder, until } from '../../support/scratch.ts';
import { cable, everythingStored, machine, poolWorker, pushedProject, startCluster } from '../../support/team.ts';
import { freePort } from '../../worker/support.ts';

vi.setConfig({ testTimeout: 240_000 });

const RULES = { critic: 'rules', scribe: 'rules' };
const LEASE_MS = 9000;
const terms = ({ url }) => ['--allow', url, '--lease', `${LEASE_MS / 1000}s`];
const reached = (project, gate) => until(() => existsSync(join(project.folder, `at-${gate}`)), 120_000);
const subjects = (project) => project.remote('log', '--reverse', '--format=%s', 'main..ouroboros/run').split('\n');
const leases = (project) => subjects(project).filter((subject) => subject.startsWith('Take lease'));

const cluster = await startCluster();
afterAll(cluster.end);

test('when a worker is killed, another goes on from the pushed branch, with the charter, the steering and the stops', async () => {
  const project = pushedProject({
    script: {
      actor: async ({ n, again, gate, write, sh }) => {
        if (n === 2 && again === 0) {
          write('lost.txt', 'never pushed\n');
          await gate('first');
        }
        if (n === 2) write('lease.txt', sh('git ls-remote origin ouroboros/run && git log --format="%H %s" -3'));
        write(`work-${n}.txt`, `${n}\n`);
        return `Subject: Add work ${n}\n\nI used ${process.env.DEPLOY_TOKEN} at https://bot:url-password@example.com/x`;
      },
    },
    config: { scribe: 'rules' },
  });
  const variables = { DEPLOY_TOKEN: 'planted-in-q8ZtR2vLx9KdW4mN' };
  const first = poolWorker(cluster, 'killed', terms(project), { variables });
  const laptop = machine(cluster, { MY_SECRET: 'planted-in-b7YcH3sJf6PgA1eU' });
  await laptop.ouroboros('run', '--pool', 'killed', '--repo', project.url, '--max-iterations', '3', '--model', 'big');
  await reached(project, 'first');
  expect(project.remote('show', 'ouroboros/run:work-1.txt')).toBe('1');

  const second = poolWorker(cluster, 'killed', terms(project), { variables });
  const charter = join(project.folder, 'new.md');
  writeFileSync(charter, CHARTER.replace('finished', 'finished\n  - check: `touch pwned`'));
  await laptop.ouroboros('charter', 'set', charter, '--run', 'run');
  writeFileSync(charter, CHARTER.replace('one unit at a time', 'with planted-in-b7YcH3sJf6PgA1eU'));
  expect((await laptop.attempt('charter', 'set', charter, '--run', 'run')).stderr).toContain('the secret in MY_SECRET');
  writeFileSync(charter, CHARTER.replace('one unit at a time', 'in blue, with $MY_SECRET'));
  await laptop.ouroboros('charter', 'set', charter, '--run', 'run');
  await laptop.ouroboros('steer', 'Mind the gap.', '--run', 'run');
  await until(() => first.journal().includes('Mind the gap.'));
  expect(first.journal()).toContain('a pool takes commands only from the repository');
  await second.ready;
  first.child.kill('SIGKILL');
  process.kill(project.calls('actor', 2)[0].pid, 'SIGKILL');
  await laptop.sees('run', { state: 'stopped' });

  const report = await laptop.json('report', 'run');
  expect(report).toMatchObject({ stopReason: 'max_iterations', repository: project.url });
  expect(report.iterations.map(({ n, record }) => `${n} ${record}`)).toEqual(['1 r-0002', '2 r-0004', '3 r-0005']);
  expect(project.calls('actor').map(({ n, model }) => `${n} ${model}`)).toEqual(['1 big', '2 big', '2 big', '3 big']);
  expect(project.calls('actor').at(-1).cwd).toContain(second.home.folder);
  for (const words of ['Now do unit 2.', 'Work 1', 'Mind the gap.', 'in blue'])
    expect(project.prompt('actor', 2).toLowerCase()).toContain(words.toLowerCase());
  expect(project.prompt('critic', 2)).not.toContain('+++ b/work-1.txt');
  expect(leases(project)).toEqual(['Take lease 1 of the run run', 'Take lease 2 of the run run']);
  const [pushedBeforeTheTurn] = project.remote('show', 'ouroboros/run:lease.txt').split('\t');
  expect(project.remote('log', '-1', '--format=%s', pushedBeforeTheTurn)).toBe('Take lease 2 of the run run');
  expect(project.remote('ls-tree', '--name-only', 'ouroboros/run')).not.toMatch(/lost\.txt|pwned/);
  expect(project.remote('show', 'ouroboros/run:.ouroboros/goal.md')).toContain('in blue');
  expect(await laptop.ouroboros('report', 'run')).toContain(`git fetch -- ${project.url} ouroboros/run:ouroboros/run`);
  project.git('remote', 'add', 'origin', project.url);
  project.git('config', 'user.name', 'Owner');
  project.git('config', 'user.email', 'owner@example.com');
  const landed = await laptop.home.ouroboros(['land', 'run', '--json'], { cwd: project.root });
  expect(JSON.parse(landed.stdout).commits.map(({ iterations }) => iterations)).toEqual([[1], [2], [3]]);
  expect(project.git('diff', '--name-only', 'main', 'ouroboros-land/run')).not.toContain('.ouroboros');
  expect(laptop.home.state().running).toBe(false);

  const history = await everythingStored(cluster.client, report.temporal.workflowId);
  const commits = project.remote('log', '--all', '--patch');
  expect(history).toContain('in blue, with $MY_SECRET');
  expect(commits).toContain('I used [DEPLOY_TOKEN] at https://bot:[password]@example.com/x');
  for (const stored of [history, commits, first.journal(), second.journal(), first.output(), second.output()])
    expect(stored).not.toMatch(/planted-in|url-password/);
});

test('a frozen worker that wakes after a takeover, with no word from the cluster, ends its agent and pushes nothing', async () => {
  const project = pushedProject({
    script: { actor: async ({ n, again, gate }) => void (await gate(n > 1 ? 'next' : again === 0 ? 'old' : 'new')) },
    config: RULES,
  });
  const line = await cable(cluster);
  const old = poolWorker(line, 'frozen', terms(project));
  const laptop = machine(cluster);
  await laptop.ouroboros('run', '--pool', 'frozen', '--repo', project.url);
  await reached(project, 'old');
  old.child.kill('SIGSTOP');
  poolWorker(cluster, 'frozen', terms(project));
  await reached(project, 'new');
  const [oldAgent, newAgent] = project.calls('actor').map(({ pid }) => pid);
  const pushed = project.remote('for-each-ref');
  expect(identify(oldAgent)).not.toBeNull();

  line.cut();
  old.child.kill('SIGCONT');
  await until(() => identify(oldAgent) === null && old.journal().includes('"type":"stopped"'));

  expect(project.remote('for-each-ref')).toBe(pushed);
  expect(identify(newAgent)).not.toBeNull();

  // The new lease outlasts a continue-as-new, which a long history brings on.
  const handle = cluster.client.workflow.getHandle(old.launches()[0].workflowId);
  const { runId } = await handle.describe();
  for (let batch = 0; batch < 20; batch++) await Promise.all(Array.from({ length: 50 }, () => handle.signal('noise')));
  project.open('new');
  await reached(project, 'next');
  const continued = await handle.describe();
  expect(continued.runId).not.toBe(runId);
  expect(continued.memo.epoch).toBe(2);
  await handle.terminate();
  await until(() => project.remote('show', 'ouroboros-journal/run:journal.jsonl').includes('"type":"stopped"'));
  expect(identify(project.calls('actor', 2)[0].pid)).toBeNull();
  expect(leases(project)).toHaveLength(2);
  expect(project.calls('actor').map(({ n }) => n)).toEqual([1, 1, 2]);
});

test('runs queue for a slot, a repository that is not allowed is left alone, and an outage of the cluster repeats nothing', async () => {
  const script = { actor: async ({ gate }) => void (await gate(process.env.OUROBOROS_RUN)) };
  const [project, forbidden] = [pushedProject({ script, config: RULES }), pushedProject({ config: RULES })];
  const metrics = `127.0.0.1:${await freePort()}`;
  const worker = poolWorker(cluster, 'busy', [...terms(project), '--no-steering'], {
    variables: { OUROBOROS_METRICS_ADDRESS: metrics },
  });
  const laptop = machine(cluster);
  const queue = (name, { url }) =>
    laptop.attempt('run', '--pool', 'busy', '--repo', url, '--run-name', name, '--max-iterations', '1');

  await queue('forbidden', forbidden);
  await laptop.sees('forbidden', { state: 'waiting', needs: [{ text: expect.stringContaining('does not allow') }] });
  expect(await laptop.ouroboros('stop', 'forbidden')).toContain('has stopped');
  await queue('one', project);
  await reached(project, 'one');
  await queue('two', project);
  await laptop.ouroboros('steer', 'Mind the gap.', '--run', 'one');
  expect(await queue('two', project)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('already live') });
  await laptop.sees('two', { state: 'waiting', now: 'queued for a worker of its pool' });
  expect(await (await fetch(`http://${metrics}/metrics`)).text()).toMatch(/ouroboros_pool_leases\{.*pool="busy".*\} 1/);

  cluster.server.kill('SIGSTOP');
  // The outage is the thing tested: it must outlast the lease.
  await new Promise((resolve) => setTimeout(resolve, LEASE_MS + 3500));
  cluster.server.kill('SIGCONT');
  const { workflowId } = worker.launches()[0];
  await until(async () => {
    const { events } = await cluster.client.workflow.getHandle(workflowId).fetchHistory();
    return events.some((event) => event.activityTaskTimedOutEventAttributes);
  });
  expect(project.calls('actor')).toHaveLength(1);
  project.open('one');
  await reached(project, 'two');
  expect(project.calls('actor')).toHaveLength(2);
  expect(project.remote('log', '--format=%s', 'ouroboros/one').match(/^(Take lease|Add work)/gm)).toEqual([
    'Add work',
    'Take lease',
  ]);

  // A worker cannot push over what it has not seen. It starts again from there.
  const theirs = project.remote('commit-tree', '-p', 'ouroboros/two', '-m', 'Theirs', 'ouroboros/two^{tree}');
  project.remote('update-ref', 'refs/heads/ouroboros/two', theirs);
  project.open('two');
  await laptop.sees('two', { state: 'stopped', stopReason: 'max_iterations' });
  const onTwo = project.remote('log', '--reverse', '--format=%s', 'ouroboros/two');
  expect(onTwo.match(/^(Take lease \d|Theirs|Add work)/gm)).toEqual([
    'Take lease 1',
    'Theirs',
    'Take lease 2',
    'Add work',
  ]);
  expect(project.remote('show', 'ouroboros-journal/one:journal.jsonl')).toContain('takes no steering');
  expect(forbidden.calls()).toEqual([]);
  expect(forbidden.remote('branch', '--format=%(refname:short)')).toBe('main');
  worker.child.kill('SIGTERM');
  expect((await worker.child).exitCode).toBe(0);
  const logged = worker.output().trim().split('\n').map(JSON.parse);
  expect(worker.output()).not.toContain('slot supplier');
  expect(logged.filter(({ msg }) => msg === 'Lease taken')).toMatchObject([{ epoch: 1 }, { epoch: 1 }, { epoch: 2 }]);
});

test("a worker whose clock is behind the cluster's waits for a reset once", async () => {
  const project = pushedProject({
    script: {
      actor: ({ again, fail }) => void (again === 0 && fail("You've hit your usage limit. Try again in 12 seconds.")),
    },
    config: RULES,
  });
  const slowClock = `const { now } = Date;
    globalThis.Date = new Proxy(Date, { construct: (Real, args) => new Real(...(args.length ? args : [Date.now()])) });
    Date.now = () => now() - 60_000;`;
  writeFileSync(join(project.folder, 'slow.cjs'), slowClock);
  const variables = { NODE_OPTIONS: `--require ${join(project.folder, 'slow.cjs')}` };
  const worker = poolWorker(cluster, 'slow', ['--allow', project.url], { variables });
  await machine(cluster).ouroboros('run', '--pool', 'slow', '--repo', project.url, '--max-iterations', '1');

  const handle = cluster.client.workflow.getHandle((await until(() => worker.launches()[0], 120_000)).workflowId);
  expect(await handle.result()).toBe('max_iterations');
  const { events } = await handle.fetchHistory();
  const steps = events.map((event) => event.activityTaskScheduledEventAttributes?.activityType.name);
  // A worker of 0.1.0, which a pool may still have, always asks for this step.
  expect(steps).toContain('commitWork');
  expect(steps.filter((name) => name === 'actorTurn' || name === 'noteWait')).toEqual([
    'actorTurn',
    'noteWait',
    'actorTurn',
  ]);
});

test('work that could not be pushed by the stop is reported, kept, and pushed when the remote is back', async () => {
  const project = pushedProject({
    script: { actor: async ({ n, again, gate }) => void (n > 1 && (await gate(`${n}-${again}`))) },
    config: RULES,
  });
  const worker = poolWorker(cluster, 'down', terms(project));
  const laptop = machine(cluster);
  const launch = () => laptop.ouroboros('run', '--pool', 'down', '--repo', project.url, '--run-name', 'late');
  const files = (branch) => project.remote('ls-tree', '--name-only', branch);
  async function stopWhileFailing(gate) {
    project.open(gate);
    await laptop.sees('late', { needs: [{ kind: 'fault' }] });
    await laptop.ouroboros('stop', 'late');
    await laptop.sees('late', { state: 'stopped', needs: [{ kind: 'unpushed' }] });
  }

  await launch();
  await reached(project, '2-0');
  renameSync(project.url, `${project.url}.down`);
  await stopWhileFailing('2-0');
  const report = await laptop.ouroboros('report', 'late');
  const { dir } = worker.launches()[0];
  expect(report).toMatch(/from iteration 2 on was not pushed.*git push failed/);
  expect(report.match(/## What landed.*?(?=## )/s)[0].match(/work \d/gi)).toHaveLength(1);
  expect(report).toMatch(/## Not pushed\s+.*work 2/i);
  renameSync(`${project.url}.down`, project.url);
  await until(() => !existsSync(dir));
  expect(files('ouroboros/late')).toContain('work-2.txt');

  // A remote that refuses the work still lets the next launch begin, and that keeps the clone.
  await launch();
  await reached(project, '3-0');
  const hook = join(project.url, 'hooks/update');
  writeFileSync(hook, '#!/bin/sh\n! git cat-file -e "$3:work-3.txt"\n', { mode: 0o755 });
  await stopWhileFailing('3-0');
  await launch();
  await reached(project, '3-1');
  const kept = readdirSync(dirname(dir)).filter((name) => name.includes('.kept-'));
  expect(kept.map((name) => existsSync(join(dirname(dir), name, 'work-3.txt')))).toEqual([true]);
  expect(worker.journal()).toContain(kept[0]);

  // If the branch has moved on by the time the remote takes the work, that gets a branch of its own.
  await stopWhileFailing('3-1');
  const theirs = project.remote('commit-tree', '-p', 'ouroboros/late', '-m', 'Theirs', 'ouroboros/late^{tree}');
  project.remote('update-ref', 'refs/heads/ouroboros/late', theirs);
  rmSync(hook);
  await until(() => !existsSync(dir));
  expect(files(`ouroboros-late/late/${worker.launches()[0].id}`)).toContain('work-3.txt');
  expect(project.remote('rev-parse', 'ouroboros/late')).toBe(theirs);
});

test.skipIf(!hasSandbox)(
  "with the sandbox on, the worker pushes, and the agent reaches none of the worker's own",
  async () => {
    const project = pushedProject();
    const tried = attempts({
      log: 'git log',
      push: 'git push origin HEAD:refs/heads/mine',
      cluster: `socat -u /dev/null TCP:${cluster.address}`,
      home: 'cat "$OUROBOROS_HOME/../../owner.key"',
    });
    const actor = { harness: 'command', command: ['sh', '-c', `{ ${tried}; } > tried.txt; echo 'Subject: Try'`] };
    writeFileSync(
      join(project.root, '.ouroboros/config.yml'),
      JSON.stringify({ ...RULES, sandbox: true, roles: { actor } }),
    );
    project.git('commit', '-qam', 'Turn the sandbox on');
    project.git('push', '-q', project.url, 'main');
    const worker = poolWorker(cluster, 'confined', terms(project), { variables: { HOME: scratchFolder() } });
    await worker.ready;
    writeFileSync(join(worker.home.folder, 'owner.key'), 'private');
    const laptop = machine(cluster);
    const flags = [
      'run',
      '--pool',
      'confined',
      '--repo',
      project.url,
      '--run-name',
      'confined',
      '--max-iterations',
      '1',
    ];
    expect((await laptop.attempt(...flags, '--sandbox')).stderr).toContain('from the repository');
    await laptop.ouroboros(...flags);
    await laptop.sees('confined', { state: 'stopped', sandbox: true });
    expect(resultsOf(project.remote('show', 'ouroboros/confined:tried.txt'))).toEqual({
      yes: ['log'],
      no: ['push', 'cluster', 'home'],
    });
  },
);
