import { expect, test } from 'vitest';
import { snapshotOf } from '../../core/journal/snapshot.ts';
import { scratchHome } from '../support/host.ts';
import { CHARTER, FINISHED, night } from '../support/night.ts';
import { reboot } from '../support/outage.ts';

const outcomes = (report) => report.iterations.map(({ verdict, outcome }) => `${verdict} ${outcome}`);
const withCheck = (command) => CHARTER.replace('is finished', `is finished\n  - check: \`${command}\``);
const lessons = (run) => run.view().iterations.map(({ ruled }) => ruled.lesson);
const claim = (run, id) => run.read(`.ouroboros/graph/claims/${id}.md`);

test('work is held while a check fails without it too, and a check stays guarded through its flakes', async () => {
  const run = night({
    charter: withCheck('test -e work-1.txt'),
    files: {
      'check.sh': `[ ! -e ../down ] || { echo 'port busy'; exit 1; }
[ ! -e ../flake ] || { rm ../flake; exit 1; }
[ -e broken.txt ] || [ ! -e ../flake-control ] || { rm ../flake-control; exit 1; }
[ ! -e broken.txt ]`,
    },
    script: {
      actor: async ({ n, write, fs, gate }) => {
        if (n === 1) write('../down', '');
        if (n === 3) await gate('down').then(() => fs.rmSync('../down'));
        if (n === 4) return 'Nothing to add';
        if (n === 5) write('../flake', '');
        if (n === 6) write('../flake-control', '');
        if (n === 3 || n === 6) write('broken.txt', `${n}`);
      },
      critic: ({ n }) => ({ verdict: n === 2 ? 'done_accepted' : 'continue' }),
    },
    config: { scribe: 'rules', checks: [{ name: 'tests', run: 'sh check.sh' }], stop: { on_done_accepted: 1 } },
  });
  await run.ouroboros('run', '--max-iterations', '6');
  await run.reached('down');

  expect(outcomes(await run.report())).toEqual(['continue held', 'done_rejected held']);
  expect(await run.status()).toMatchObject({
    criteria: [{ met: false }],
    needs: [{ kind: 'check_fails', text: expect.stringMatching(/"tests".*port busy/) }],
  });
  expect(await run.ouroboros('status')).toContain('#1, #2: a check fails both with it and without it');
  run.open('down');
  const report = await run.stopped();

  expect(report.iterations.map(({ outcome }) => outcome)).toEqual([
    'kept',
    'kept',
    'reverted',
    'unchanged',
    'kept',
    'reverted',
  ]);
  expect(report).toMatchObject({ needs: [], criteria: [{ met: true, metIn: 4 }] });
  expect(report.iterations[3].alongWith).toEqual([1, 2]);
  expect(lessons(run)).toEqual(['unknown', 'unknown', 'fix_and_resubmit', null, null, 'fix_and_resubmit']);
  expect(run.records()[1]).not.toContain('Dead end');
  expect(await run.ouroboros('report')).toMatch(/Flaky checks.*tests \(iteration 5\)/);
  expect([run.read('broken.txt'), run.git('status', '--porcelain')]).toEqual([null, '']);
});

test('a change that hangs the tests, the criterion and the metric is reverted, and the goal is not met', async () => {
  const run = night({
    charter: withCheck('sh hang.sh').replace('hang.sh`', 'hang.sh`\n  - timeout: 6s'),
    files: { 'hang.sh': '[ ! -e work-1.txt ] || sleep 600' },
    script: { critic: () => ({ verdict: 'done_accepted' }) },
    config: {
      scribe: 'rules',
      checks: [{ name: 'tests', run: 'sh hang.sh', timeout: 6 }],
      metric: { run: 'sh hang.sh && echo 1', margin: 0, timeout: 6 },
      stop: { on_done_accepted: 1 },
    },
  });

  const report = await run.run('--max-iterations', '1');

  expect([report.stopReason, ...outcomes(report)]).toEqual(['max_iterations', 'reject reverted']);
  expect(report.iterations[0].findings[0]).toContain('"tests" passes without this change and timed out with it');
  expect(report.iterations[0].checks.map(({ status }) => status)).toEqual(['timeout', 'timeout', 'timeout']);
  expect([report.needs, run.git('tag')]).toEqual([[], '']);
});

test("a reboot while the control runs loses nothing, and the control is not taken for the user's edit", async () => {
  const home = scratchHome();
  const run = night({
    home,
    files: {
      'state.txt': 'good',
      'gone.txt': '',
      'check.sh': `if [ -e ../acted -a -e gone.txt -a ! -e ../at-control ]; then touch ../at-control; sleep 600; fi
git diff --quiet && grep -q good state.txt`,
    },
    script: {
      actor: ({ write, fs }) => {
        for (const path of ['state.txt', '../acted']) write(path, 'bad');
        fs.rmSync('gone.txt');
      },
      critic: ({ sh }) => ({ verdict: 'revise', reason: sh('cat state.txt; ls; git status --porcelain') }),
    },
    config: { scribe: 'rules', checks: ['sh check.sh'] },
  });
  await run.ouroboros('run', '--max-iterations', '1');
  await run.reached('control');
  expect(['state.txt', 'gone.txt', 'work-1.txt'].map(run.read)).toEqual(['good', '', null]);

  await reboot(home, [run]);
  await run.ouroboros('resume');
  const report = await run.stopped();

  expect(report.iterations).toMatchObject([{ outcome: 'held', checks: [{ status: 'failed', control: 'passed' }] }]);
  expect(report.iterations[0].reason).toMatch(/^bad[\s\S]*work-1.txt$/);
  expect(['state.txt', 'gone.txt', 'work-1.txt'].map(run.read)).toEqual(['bad', null, '1\n']);
  expect(report.notices.filter(({ kind }) => kind === 'person_edit')).toEqual([]);
  expect(run.git('status', '--porcelain')).toBe('');
});

test('one noisy or lucky reading of the metric decides nothing, and only a real gain is claimed', async () => {
  const run = night({
    files: {
      'ms.txt': '59',
      'bench.sh': `ms=$(cat ../once 2>/dev/null || cat ms.txt); rm -f ../once; echo "median of 9 runs: $ms ms"`,
    },
    script: {
      actor: async ({ n, write, gate }) => {
        if (n < 3) write('../once', ['102', '51'][n - 1]);
        if (n === 3) await gate('no gain').then(() => write('ms.txt', 'NaN'));
        if (n === 4) write('ms.txt', '47.2');
      },
    },
    config: { scribe: 'rules', metric: { run: 'sh bench.sh', goal: 'min' } },
  });
  await run.ouroboros('run', '--max-iterations', '4');
  await run.reached('no gain');
  expect((await run.status()).metric).toEqual({ from: 59, to: 59 });
  run.open('no gain');

  const report = await run.stopped();

  expect(outcomes(report)).toEqual(['continue kept', 'continue kept', 'reject reverted', 'continue kept']);
  expect(report.iterations.map(({ metric, metricDirection }) => `${metric} ${metricDirection}`)).toEqual([
    '59 same',
    '59 same',
    'null null',
    '47.2 better',
  ]);
  expect(run.prompt('critic', 3)).toContain('no number where the measure should be');
  expect(await run.ouroboros('report')).toContain('59 → 47.2, 20% lower (better)');
});

test('the metric is held to the best kept tree, so that losses within the margin cannot add up', async () => {
  const run = night({
    files: { 'score.txt': '100' },
    script: { actor: ({ n, write }) => void write('score.txt', ['96', '92.5'][n - 1]) },
    config: {
      scribe: 'rules',
      metric: { run: 'echo "score $(cat score.txt), 3 cases"', pattern: 'score (.+),', margin: 0.05 },
    },
  });

  const report = await run.run('--max-iterations', '2');

  expect(outcomes(report)).toEqual(['continue kept', 'reject reverted']);
  expect(report.iterations[1].findings[0]).toContain(
    '92.5, worse than the best so far, 100, by more than the margin of 5%',
  );
  expect(lessons(run)).toEqual([null, 'do_not_retry']);
  expect(await run.ouroboros('status')).toContain('100, with no change beyond the noise');
});

test('revised work is kept with its fix, over a new launch too, and all reverted if two turns do not fix it', async () => {
  const run = night({
    charter: withCheck('test -e work-1.txt'),
    script: {
      actor: ({ n, write }) => void (n === 3 && write('broken.txt', '')),
      critic: ({ n }) =>
        n === 1 || n === 3 ? { verdict: 'revise', reason: 'Off by one.', reply: 'Fix line 7.' } : undefined,
    },
    config: { scribe: 'rules', checks: ['test ! -e broken.txt'] },
  });

  const first = await run.run('--max-iterations', '1');
  expect(first).toMatchObject({ iterations: [{ verdict: 'revise', outcome: 'held' }], criteria: [{ met: false }] });
  expect(await run.ouroboros('report')).toContain('**Has a defect, and was not fixed.** Off by one.');
  expect(await run.ouroboros('status')).toContain('#1: the critic has asked for a fix');

  const report = await run.run('--max-iterations', '4');

  expect(outcomes(report)).toEqual([
    'revise kept',
    'continue kept',
    'revise reverted',
    'revise reverted',
    'reject reverted',
  ]);
  expect(report.iterations.map(({ alongWith }) => alongWith)).toEqual([[], [1], [], [], [3, 4]]);
  expect(report.criteria).toMatchObject([{ met: true, metIn: 2 }]);
  expect(run.calls('critic', 1)).toHaveLength(1);
  expect(run.prompt('actor', 2)).toContain('Fix line 7.');
  expect(run.prompt('actor', 2)).toMatch(/as the tree stands\n\n.*: passed\ngap-work-finished: passed/);
  expect(run.prompt('critic', 5)).toContain('no turn is left');
  expect(run.git('tag')).toBe('ouroboros/run/ok-2');
  expect(run.git('ls-files', '*.txt').split('\n')).toEqual(['work-1.txt', 'work-2.txt']);
  expect(await run.ouroboros('report')).toContain('kept with its fix in iteration 2');
});

test('a check that passes before any work is said at the launch, and a critic can hold its criterion open', async () => {
  const run = night({
    charter: withCheck('true'),
    script: {
      actor: async ({ n, gate }) => void (n % 2 === 0 && (await gate(`${n}`))),
      critic: ({ n }) => ({
        verdict: n === 2 ? 'done_accepted' : 'continue',
        reason: 'Empty input crashes it.',
        unmet: n === 2 ? ['gap-work-finished'] : [],
        met: n === 4 ? ['gap-work-finished'] : [],
      }),
    },
  });

  const { stdout, stderr } = await run.attempt(['run', '--max-iterations', '4']);
  expect(stdout + stderr).toMatch(/Before any work, the check already passes for 1 criterion: "The work is finished"/);
  await run.reached('2');
  expect((await run.status()).criteria).toMatchObject([{ met: true, metIn: null }]);
  expect(run.prompt('scribe', 1)).not.toContain('is now met');
  expect(claim(run, FINISHED)).toContain("passes without this iteration's work");
  run.open('2');
  await run.reached('4');
  expect((await run.status()).criteria).toMatchObject([
    { met: false, heldOpen: true, evidence: expect.stringContaining('Empty input') },
  ]);
  expect(claim(run, FINISHED)).toContain('status: open');
  expect(run.prompt('critic', 3)).toContain(`[held open: ${FINISHED}]`);
  run.open('4');

  const report = await run.stopped();
  expect(report.iterations[1].verdict).toBe('done_rejected');
  expect(report.criteria).toMatchObject([{ met: true, metIn: 4, heldOpen: false }]);
});

test("the user's revert of an iteration is theirs, and reopens its criterion and its claim", async () => {
  const run = night({
    script: {
      actor: ({ n, write, fs }) => {
        if (n === 1) write('a.test.js', "test('adds', () => {});\n");
        if (n === 3) fs.rmSync('work-2.txt');
      },
      critic: ({ n }) => ({ verdict: 'continue', met: n === 1 ? ['gap-work-finished'] : [] }),
      scribe: ({ n }) => ({
        title: `Work ${n}`,
        fold: n === 1 && {
          claims: [{ new: 'adder', title: 'The adder', status: 'working', cites: ['r-0002'] }],
          folded: ['r-0002'],
        },
      }),
    },
  });
  const { iterations } = await run.run('--max-iterations', '3');
  expect(claim(run, 'adder')).toContain('status: working');
  run.git('revert', '--no-edit', iterations[0].commit);

  const report = await run.run('--max-iterations', '1');

  expect(report.iterations.map(({ outcome, revertedByUser }) => `${outcome} ${revertedByUser}`)).toEqual([
    'reverted true',
    'kept false',
    'kept false',
    'kept false',
  ]);
  expect(report.criteria).toMatchObject([{ met: false, evidence: 'You reverted iteration 1.' }]);
  for (const id of [FINISHED, 'adder'])
    expect(claim(run, id)).toMatch(/status: open[\s\S]*The user reverted iteration 1/);
  expect(run.prompt('actor', 4)).toContain('A person reverted iteration 1');
  expect(run.prompt('critic', 4)).not.toContain("test('adds'");
  expect(report.notices.map(({ kind }) => kind)).not.toContain('weakened_tests');
  const markdown = await run.ouroboros('report');
  expect(markdown).toContain('Reverted by you');
  expect(markdown).not.toContain('Dead ends');
  await run.ouroboros('mem', 'check');
});

test('a check that never exits needs the user, and is run less and less often', async () => {
  const run = night({
    config: {
      critic: 'rules',
      scribe: 'rules',
      checks: [{ name: 'watch', run: 'echo $OUROBOROS_ITERATION >> ../runs; sleep 600', timeout: 4 }],
    },
  });

  const report = await run.run('--max-iterations', '5');

  expect(run.read('../runs')).toBe('1\n1\n4\n');
  expect(report.iterations.map(({ outcome }) => outcome)).toEqual(Array(5).fill('kept'));
  expect(await run.ouroboros('status')).toMatch(/Needs you The check "watch" did not end/);
});

test('300 criteria can all be met', async () => {
  const boxes = Array.from({ length: 300 }, (_, at) => `- [ ] Case ${at} works`).join('\n');
  const run = night({
    charter: CHARTER.replace('- [ ] The work is finished', boxes),
    script: {
      critic: ({ prompt }) => ({ verdict: 'done_accepted', met: [...new Set(prompt.match(/gap-case-\d+-works/g))] }),
    },
    config: { scribe: 'rules', stop: { on_done_accepted: 1 } },
  });

  const report = await run.run('--max-iterations', '1');

  expect(report.stopReason).toBe('on_done_accepted');
  expect(report.criteria.filter(({ met }) => met)).toHaveLength(300);
  expect(snapshotOf(run.view()).criteria).toHaveLength(300);
  await run.ouroboros('mem', 'check');
});
