import { existsSync, readFileSync } from 'node:fs';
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
  expect(run.prompt('critic', 2)).toMatch(/A `reject` undoes this turn's change alone[\s\S]*\+\+\+ b\/work-1.txt/);
  await run.ouroboros('mem', 'check');
});

test('with --scribe critic, a missing, wrong or cut-off record costs neither the verdict nor a turn', async () => {
  const run = night({
    script: {
      actor: ({ n, write }) => {
        write(`work-${n}.txt`, '');
        return `Subject: Add work ${n}\nMachine: docker: it is not installed\nGave up: a container, since none starts`;
      },
      critic: ({ n }) =>
        [
          { verdict: 'continue', reply: { Unit: 'the parser', 'Start from': ['a.ts', 'b.ts'] } },
          { verdict: 'continue', record: { what: 'No title.' } },
          '{ "verdict": "reject", "reason": "It is empty.", "record": { "title": "A "quoted',
        ][n - 1],
    },
  });

  expect(await run.ouroboros('run', '--scribe', 'critic', '--max-iterations', '3')).toMatch(/scribe +the critic/);

  expect((await run.stopped()).iterations.map(({ outcome }) => outcome)).toEqual(['kept', 'kept', 'reverted']);
  expect(
    run
      .calls()
      .map(({ role }) => role)
      .join(' '),
  ).toBe('actor critic actor critic actor critic');
  expect(run.view().iterations.map(({ record }) => `${record.by}: ${record.title}`)).toEqual([
    'rules: Add work 1',
    'rules: Add work 2',
    'rules: Dead end: Add work 3',
  ]);
  expect(run.view().notices.filter(({ kind }) => kind === 'bad_answer')).toHaveLength(3);
  expect(run.prompt('actor', 2)).toMatch(
    /Dead end: a container[\s\S]*- docker: it is not installed[\s\S]*Unit: the parser\nStart from: a.ts, b.ts/,
  );
});

test("the owner's edits stay out of the critic's diff, and steering that does not fit is in a file", async () => {
  const run = night({
    script: { critic: async ({ n, gate }) => void (n === 1 && (await gate('first'))) },
    config: { scribe: 'rules' },
  });
  await run.ouroboros('run', '--max-iterations', '2');
  await run.reached('first');
  await run.ouroboros('pause');
  run.open('first');
  await run.when(({ pause }) => pause === 'paused');
  writeFiles(run.root, { 'mine.txt': 'By the owner.\n' });
  const messages = ['a', 'b', 'c'].map((letter) => letter.repeat(7000));
  for (const text of messages) await run.ouroboros('steer', text);
  await run.ouroboros('resume');
  await run.stopped();

  expect(run.prompt('critic', 2)).toMatch(/\+\+\+ b\/work-2.txt[\s\S]*# The owner's own edits\n\n.*mine.txt/);
  expect(run.prompt('critic', 2)).not.toContain('+++ b/mine.txt');
  for (const role of ['actor', 'critic'])
    expect(messages.map((text) => run.prompt(role, 2).includes(text))).toEqual([false, true, true]);
  const [, file] = /First read the 1 earlier message in (.*)\. Where/.exec(run.prompt('actor', 2));
  expect(readFileSync(file, 'utf8')).toBe(`- ${messages[0]}\n`);
  expect(await run.ouroboros('report')).toContain('The steering was too long for one prompt');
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
