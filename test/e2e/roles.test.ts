import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHARTER, night } from '../support/night.ts';
import { writeFiles } from '../support/scratch.ts';

test('garbage from the critic or scribe gets one more try, then the rules stand in, and the work is held for a real critic', async () => {
  const run = night({
    script: {
      critic: ({ n, again }) => (n === 1 || again === 0 ? 'Looks fine to me.' : undefined),
      scribe: ({ n, fail }) => (n === 1 ? fail('It crashed.') : undefined),
      actor: async ({ n, gate }) => void (n === 2 && (await gate('second'))),
    },
  });
  await run.ouroboros('run', '--max-iterations', '2');

  await run.reached('second');
  expect((await run.report()).iterations).toMatchObject([{ verdict: 'continue', outcome: 'held', record: 'r-0002' }]);
  expect(run.git('tag')).toBe('');
  expect(run.calls('critic', 1)).toHaveLength(2);
  expect(run.calls('scribe', 1)).toHaveLength(2);
  expect(run.prompt('critic', 1)).toContain('no valid JSON object with the key "verdict"');
  expect(run.records()[1]).toContain('Changed 1 file (+1 -0): work-1.txt.');
  run.open('second');

  expect((await run.stopped()).iterations.map(({ outcome }) => outcome)).toEqual(['kept', 'kept']);
  expect(run.prompt('critic', 2)).toMatch(/A reject undoes this turn's change alone[\s\S]*\+\+\+ b\/work-1.txt/);
  await run.ouroboros('mem', 'check');
});

test('an accepted "done" is no stop: the run goes on up the ladder, and backs off when it is stuck', async () => {
  const run = night({
    script: {
      actor: ({ n }) => (n > 1 ? 'I see no way on.' : undefined),
      critic: ({ n }) =>
        n === 1 ? { verdict: 'done_accepted', met: ['gap-work-finished'] } : { verdict: n === 2 ? 'looping' : 'stuck' },
    },
    config: { scribe: 'rules', stop: { max_stuck: 2 }, limits: { backoff: [0.2] } },
  });

  const report = await run.run();

  expect(report.iterations.map(({ verdict }) => verdict)).toEqual(['done_accepted', 'looping', 'stuck', 'stuck']);
  expect(report.stopReason).toBe('max_stuck');
  expect(run.prompt('actor', 2)).toContain('Go on up the horizon ladder');
  expect(run.view().waits.map(({ reason, after }) => `${reason} after ${after}`)).toEqual(['backoff after 3']);
  expect(run.git('log', '--format=%s', '--grep=Ouroboros-Step: work')).toBe('Add work 1');
  expect(run.records()).toHaveLength(5);
});

test('under report_done the run rests after an accepted "done", and neither rests nor stops on unheard steering', async () => {
  const run = night({
    charter: `${CHARTER}\n## Exhaustion policy\nreport_done\n`,
    script: {
      actor: async ({ n, gate }) => (n === 2 && (await gate('second'))) || 'It still holds.',
      critic: () => ({ verdict: 'done_accepted', met: ['gap-work-finished'], reply: 'Check it again.' }),
    },
    config: { scribe: 'rules', checks: [{ name: 'lint', run: 'true' }], stop: { on_done_accepted: 2 } },
  });
  await run.ouroboros('run', '--max-iterations', '3');

  const rest = await run.when(({ waiting }) => waiting && { ...waiting });
  expect(rest.reason).toBe('idle');
  expect(Math.round((rest.until - rest.since) / 600_000)).toBe(3);
  await run.ouroboros('steer', 'Add a changelog.');
  await run.reached('second');
  writeFiles(run.folder, { 'charter.md': CHARTER.replace('finished', 'finished\n- [ ] The manual is written') });
  await run.ouroboros('charter', 'set', join(run.folder, 'charter.md'));
  await run.when(() => existsSync(join(run.home.folder, 'runs', run.launch().runId, 'charter.next.json')));
  run.open('second');

  expect(await run.stopped()).toMatchObject({ stopReason: 'max_iterations' });
  expect(run.prompt('critic', 1)).toContain('from before this turn\n\nlint: passed');
  expect(run.prompt('actor', 2)).toMatch(/Start no new work[\s\S]*Add a changelog\./);
  expect(run.prompt('actor', 3)).toContain('a criterion has opened since');
  expect(run.prompt('actor', 3)).not.toContain('Check it again.');
});
