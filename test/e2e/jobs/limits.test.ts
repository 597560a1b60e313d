import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { night } from '../../support/night.ts';
import { attempts, hasSandbox, resultsOf } from '../../support/sandbox.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { committedBy } from '../crashes/support.ts';
import { jobProcesses, waitsAfter } from './support.ts';

test('other units go on beside jobs, which fail, time out, outgrow memory_max, are refused and are stopped', async () => {
  const run = night({
    files: { 'hog.js': 'const held = Buffer.alloc(400 * 2 ** 20, 1); setInterval(() => held, 1000);\n' },
    config: { memory_max: '300M', scribe: 'rules', roles: { actor: { keep_background: true } } },
    script: {
      actor: async ({ n, sh, write, gate }) => {
        const job = (line) => sh(`ouroboros job ${line} 2>&1; echo "exit $?"`);
        if (n === 1) {
          const lines = [
            'start server -- sleep 600',
            'start server -- sleep 600',
            'start ../up -- true',
            'start here -- touch "$PWD/file"',
            'start soon --timeout soon -- true',
            'stop nothing',
            'start typo -- no-such-program',
            'start loud -- "yes 0123456789012345678901234567890123456789 | head -c 40000000; exit 3"',
            'start slow --timeout 3s -- "echo You have hit your usage limit; sleep 600"',
            'start hog -- node hog.js',
          ];
          write('../said.json', JSON.stringify(lines.map(job)));
          await gate('started');
        }
        if (n === 2) job('start spare -- sleep 600') && job('stop spare') && job('wait server');
        if (n === 3) return job('start last -- sleep 600');
      },
      critic: ({ n, sh, write }) => {
        if (n === 1) write('../critic.txt', sh('ouroboros job stop server 2>&1; ouroboros job list'));
      },
    },
  });
  const launched = await run.attempt(['run', '--max-iterations', '3']);
  expect(launched.stderr).toMatch(/keep_background is only for a server that writes nothing in the checkout/);
  await run.reached('started');
  await run.when(({ jobs }) => jobs.filter(({ end }) => !end).length === 1);
  run.open('started');
  await waitsAfter(run, 2);

  expect(JSON.parse(run.read('../said.json')).slice(0, 7)).toEqual(
    [
      /is running, for at most 4h.*goes on with other units.*exit 0/s,
      /"server" is running.*exit 2/s,
      /A job's name is at most.*exit 2/s,
      /names the checkout.*exit 2/s,
      /--timeout: expected a duration.*exit 2/s,
      /no job named "nothing".*exit 2/s,
      /"typo" /,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(run.read('../critic.txt')).toMatch(/The critic may not run "ouroboros job stop".*\nserver has run for/);
  expect(run.prompt('actor', 2)).toMatch(/"typo".* exited with code 127.*no-such-program/s);
  expect(run.prompt('actor', 2)).toMatch(/"slow".* timed out after/);
  expect(run.prompt('actor', 2)).toMatch(/"hog".* ran out of memory .*more than the 300M of memory_max/);
  expect(run.prompt('actor', 2).length).toBeLessThan(12_000);
  expect(await run.attempt(['job', 'start', 'mine', '--', 'true'])).toMatchObject({ exitCode: 2 });
  expect(await run.ouroboros('job', 'stop', 'server')).toContain('Stopped the job "server"');

  const { jobs, blocked } = await run.stopped();
  expect(jobs.map(({ name, ending, exitCode }) => [name, ending, exitCode])).toEqual([
    ['server', 'stopped', null],
    ['typo', 'exited', 127],
    ['loud', 'exited', 3],
    ['slow', 'timeout', null],
    ['hog', 'memory', null],
    ['spare', 'stopped', null],
    ['last', 'stopped', null],
  ]);
  expect(blocked).toEqual([]);
  expect(run.prompt('critic', 3)).toContain('The run stops after this iteration, and the job ends with it.');
  expect(run.prompt('actor', 3)).toMatch(/"server".* The owner stopped it\..*"spare".* The actor stopped it\./s);
  expect(run.prompt('actor', 3)).not.toContain('"typo"');
  const loud = join(jobs[2].folder, '../process');
  expect(readdirSync(loud).reduce((sum, name) => sum + statSync(join(loud, name)).size, 0)).toBeLessThan(18 * 2 ** 20);
  expect(jobProcesses(run)).toEqual([]);
});

test.each([
  ['nohup python train.py > train.log 2>&1 &', /Leave out the "&"/],
  ['python train.py & echo $! > pid', /Leave out the "&"/],
  ['python a.py & python b.py & wait', /works only in an actor's turn/],
  ['make 2>&1 && echo $!', /works only in an actor's turn/],
])('a job that would end at once, and take its work with it, is refused: %s', async (command, message) => {
  const { exitCode, stderr } = await night().attempt(['job', 'start', 'train', '--', command]);

  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringMatching(message) });
});

test.skipIf(!hasSandbox)("a job has its turn's sandbox, and the next turns read its outputs from theirs", async () => {
  const [outside, temp] = [scratchFolder(), scratchFolder()];
  const run = night({
    env: { DEPLOY_TOKEN: '9fceb02d0ae598e95dc970b74767f19372d61af8', TMPDIR: temp, HOME: scratchFolder() },
    files: { '.gitignore': 'node_modules\nprivate.txt\n' },
    script: {
      actor: ({ n, sh }) =>
        sh(n === 1 ? 'ouroboros job start try --wait -- sh "$SCRIPTS/job.sh"' : 'sh "$SCRIPTS/turn.sh"'),
      critic: ({ n, sh }) => (n === 2 ? { verdict: 'continue', reason: sh('sh "$SCRIPTS/turn.sh"') } : undefined),
    },
  });
  const config = {
    scribe: 'rules',
    roles: { actor: { env: { RELEASE_TOKEN: '$DEPLOY_TOKEN' } } },
    sandbox: { enabled: true, write: [run.folder], hide: ['private.txt'] },
  };
  const tree = '"$OUROBOROS_JOBS"/try-*/tree';
  writeFiles(run.root, {
    '.ouroboros/config.yml': run.configText(config),
    'private.txt': 'hidden\n',
    'node_modules/lib/index.js': '',
  });
  writeFiles(run.folder, {
    'job.sh': attempts({
      output: 'echo result > result.txt',
      git: 'git rev-parse HEAD',
      dependency: 'test -e node_modules/lib/index.js',
      given: 'test -n "$RELEASE_TOKEN"',
      secret: 'test -n "$DEPLOY_TOKEN"',
      hidden: 'grep hidden private.txt',
      outside: `touch ${outside}/file`,
      checkout: `touch ${run.root}/file`,
      link: 'touch node_modules/lib/file',
      record: 'echo >> ../job.json && test -s ../process/claim.json && echo >> ../process/output.log',
      journal: 'ls "$OUROBOROS_HOME"/runs/*/journal.jsonl',
      another: 'ouroboros job start another -- true',
    }),
    'turn.sh': attempts({
      read: `grep result ${tree}/result.txt`,
      list: 'ouroboros job list | grep "try exited with code 0"',
      logs: 'ouroboros job logs try | grep output=',
      change: `echo >> ${tree}/result.txt`,
    }),
  });
  await run.attempt(['run', '--max-iterations', '2'], { env: { SCRIPTS: run.folder } });

  const { jobs } = await run.stopped();
  expect(jobs).toMatchObject([{ exitCode: 0, outputs: ['result.txt'] }]);
  expect(resultsOf(run.prompt('actor', 2)).yes).toEqual(['output', 'git', 'dependency', 'given']);
  expect(resultsOf(run.view().iterations[1].critic.reason).yes).toEqual(['read', 'list', 'logs']);
  expect(run.prompt('critic', 2)).toContain('read=yes\nlist=yes\nlogs=yes\nchange=no');
  expect(committedBy(run, 'work')).toEqual([]);
  expect(existsSync(join(outside, 'file'))).toBe(false);
});
