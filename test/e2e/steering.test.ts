import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchHome } from '../support/host.ts';
import { CHARTER, FINISHED, night } from '../support/night.ts';
import { writeFiles } from '../support/scratch.ts';

const atGates = { actor: async ({ n, gate }) => void (await gate(n)) };

test('steering, a new charter, a longer run and a pause, sent with the worker down, all outlast a crash', async () => {
  const run = night({ script: atGates, config: { scribe: 'rules', stop: { max_iterations: 1 } }, home: scratchHome() });
  await run.ouroboros('run');
  await run.reached(1);
  writeFiles(run.folder, {
    'charter.md': CHARTER.replace('The work is finished', 'The manual is written'),
    'config.yml': run.configText({
      scribe: 'rules',
      stop: { max_iterations: 2 },
      checks: [{ name: 'lint', run: 'true' }],
    }),
  });

  run.home.kill(['worker'], 'SIGSTOP');
  await Promise.all([
    run.ouroboros('steer', 'Mind the "quotes" & $(things).'),
    run.ouroboros('charter', 'set', join(run.folder, 'charter.md')),
    run.ouroboros('config', 'apply', join(run.folder, 'config.yml')),
    run.ouroboros('pause'),
  ]);
  run.home.kill();
  await run.ouroboros('up');
  await run.when(({ steering, stops, pause }) => steering.length > 0 && stops.max_iterations === 2 && pause);
  run.open(1);
  await run.when(({ pause }) => pause === 'paused');
  expect(await run.status()).toMatchObject({ state: 'paused', iteration: 1 });
  run.open(2);
  await run.ouroboros('resume');

  const report = await run.stopped();
  expect(report).toMatchObject({ stopReason: 'max_iterations', criteria: [{ id: 'gap-manual-written', met: false }] });
  expect(run.calls('actor')).toHaveLength(2);
  for (const text of [run.prompt('actor', 2), run.prompt('critic', 2), run.records().at(-1)]) {
    expect(text).toContain('Mind the "quotes" & $(things).');
  }
  expect(run.prompt('critic', 1)).not.toContain('The manual is written');
  expect(run.prompt('critic', 2)).toContain('lint: passed');
  expect(run.records().filter((record) => record.includes('Ouroboros run: run ['))).toHaveLength(2);
  expect(run.read(`.ouroboros/graph/claims/${FINISHED}.md`)).toContain('status: superseded');
  expect(run.git('show', 'HEAD:.ouroboros/goal.md')).toContain('The manual is written');
  expect(run.git('show', 'HEAD:.ouroboros/config.yml')).toContain('"lint"');
});

test('an edit to the charter file is flagged at once and set aside, until it is adopted; charter edit works on a copy', async () => {
  const run = night({ script: atGates, config: { critic: 'rules', scribe: 'rules' } });
  await run.ouroboros('run', '--max-iterations', '3');
  await run.reached(1);

  writeFiles(run.root, { '.ouroboros/goal.md': `${CHARTER}\n## Constraints\nNo new files.\n` });
  await run.when(({ charterEdited }) => charterEdited);
  expect(await run.ouroboros('status')).toContain('charter adopt');
  const noted = await run.attempt(['mem', 'record', '--title', 'T', '--body', '-', '--none', 'why'], { input: 'A.' });
  expect(noted).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('would undo this') });
  run.open(1);
  await run.reached(2);
  expect(run.prompt('actor', 2)).not.toContain('No new files.');
  expect(run.read('.ouroboros/goal.md')).toBe(CHARTER);

  await run.ouroboros('charter', 'adopt');
  await run.when(({ charterEdited }) => !charterEdited);
  const told = await run.attempt(['steer', 'Use q8ZtR2vLx9KdW4mN.'], { env: { API_TOKEN: 'q8ZtR2vLx9KdW4mN' } });
  expect(told).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('the secret in API_TOKEN') });
  const emptied = await run.attempt(['charter', 'edit'], { env: { VISUAL: 'cp /dev/null' } });
  expect(emptied).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Your edit is kept') });
  await run.attempt(['charter', 'edit'], { env: { VISUAL: 'echo Be brief. >>' } });
  run.open(2);
  run.open(3);

  await run.stopped();
  expect(run.prompt('actor', 3)).toContain('No new files.\nBe brief.');
  expect(run.view().charterEdited).toBe(false);
  expect((await run.attempt(['charter', 'edit'], { env: { VISUAL: 'false' } })).stderr).toBe(
    'error: The run "run" has stopped. "ouroboros run --run-name run" continues it.',
  );
});
