import { expect, test } from 'vitest';
import { hasSandbox } from '../../support/sandbox.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { backlog, boxes } from '../backlog/support.ts';
import { logShows } from './support.ts';

const JOB = `git rev-parse HEAD || exit
echo "for $OUROBOROS_TASK" | tee model.txt
until [ -e "$GATES/open-$OUROBOROS_TASK" ]; do [ -e "$GATES" ] || exit 1; sleep 0.05; done
`;

test('each task of a backlog has its own jobs, in the sandbox where there is one, and the owner sees them all', async () => {
  const run = backlog(boxes('One', 'Two'), {
    env: { HOME: scratchFolder() },
    files: { 'job.sh': JOB },
    script: {
      actor: ({ n, task, prompt, sh }) => {
        if (n === 1) return sh('ouroboros job start train --wait -- sh job.sh');
        sh(`cp ${/It wrote these, in (\S+):/.exec(prompt)[1]}/model.txt ${task}.txt`);
        return `Subject: Add ${task}`;
      },
      critic: ({ n, prompt }) => ({
        verdict: n === 1 ? 'stuck' : 'done_accepted',
        reason: 'As it is.',
        met: n === 1 ? [] : [...prompt.matchAll(/\[open: ([\w-]+)\]/g)].map(([, id]) => id),
      }),
    },
  });
  const config = { run: 'night', sandbox: { enabled: hasSandbox, write: [run.folder] } };
  writeFiles(run.root, { '.ouroboros/config.yml': run.configText(config) });
  run.git('add', '--all');
  run.git('commit', '--quiet', '--message', 'Confine the run');
  await run.attempt(['run', '--tasks', 'TASKS.md', '--parallel', '2'], { env: { GATES: run.folder } });
  await run.when(({ tasks }) => tasks.every(({ stage }) => stage === 'waiting'));

  expect(await run.ouroboros('status')).toMatch(/running +one +waiting; running the job train/);
  const listed = JSON.parse(await run.ouroboros('job', 'list', '--json'));
  expect(listed.map(({ task, state }) => `${task} ${state}`).sort()).toEqual(['one running', 'two running']);
  expect(await run.attempt(['job', 'stop', 'train'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Several tasks have a job named "train"'),
  });
  await logShows(run, /for two$/, '--run', 'two');
  await run.ouroboros('job', 'stop', 'train', '--run', 'two');
  run.open('one');

  await run.ended();
  expect(run.states()).toEqual({ one: 'done', two: 'done' });
  expect(run.turns('one')).toMatchObject([{ n: 1 }, { prompt: expect.stringContaining('exited with code 0') }]);
  expect(run.turns('two')).toMatchObject([{ n: 1 }, { prompt: expect.stringContaining('The owner stopped it') }]);
  expect(run.git('show', 'ouroboros/night:one.txt', 'ouroboros/night:two.txt')).toBe('for one\nfor two');
  expect(run.git('ls-tree', '--name-only', 'ouroboros/night')).not.toContain('model.txt');
});
