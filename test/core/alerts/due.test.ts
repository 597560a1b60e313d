import { expect, test } from 'vitest';
import { dueAlerts, newCursor } from '../../../core/alerts/due.ts';
import { parseConfig } from '../../../core/config/parse.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { reduce } from '../../../core/journal/reduce.ts';
import { statusOf } from '../../../core/journal/select.ts';
import { CLAUDE, tellRun } from '../../support/story.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** A run five iterations in. `after` lets time pass and events happen, and gives the titles that are then due. */
function watched({ ending = 'acting', flow = 'ouroboros', ...report } = {}) {
  const launched = { launch: 'a', run: 'night', repository: 'invoices', flow, metricGoal: 'min' };
  const story = { launched: { ...launched, chains: { actor: [CLAUDE] } }, iterations: 5, ending, startsAt: 0 };
  const view = tellRun({ ...story, commit: () => ({}) }).reduce(reduce, null);
  const run = { view, now: view.lastEventAt, lastOutputAt: 0, awakeMs: HOUR, messages: [] };
  run.settings = { ...defaultConfig().report, every: null, ...report };
  let cursor = newCursor(view, run.now);
  run.after = (ms, ...events) => {
    run.now += ms;
    for (const event of events) reduce(view, { at: run.now, ...event });
    const next = dueAlerts(cursor, { ...run, status: statusOf(view, true) });
    cursor = JSON.parse(JSON.stringify(next.cursor));
    run.messages = next.messages;
    return next.messages.map(({ title }) => title.replace('invoices/night: ', ''));
  };
  run.block = (reason, more = {}) => {
    const block = { harness: 'claude', account: 'claude', scope: 'account', model: null, reason, until: null };
    return { type: 'blocks', blocks: [{ ...block, since: run.now, retryAt: run.now + 30 * MINUTE, ...more }] };
  };
  return run;
}

function verdicts(from, ...names) {
  const ruling = { action: 'keep', findings: [], reasons: [], outcome: 'kept', alongWith: [], criteria: [] };
  return names.flatMap((verdict, index) =>
    [{ type: 'iteration_started' }, { type: 'ruled', verdict, ...ruling }, { type: 'iteration_ended' }].map(
      (event) => ({ ...event, n: from + index }),
    ),
  );
}

test('forty bad verdicts in a row are one alert of each kind, and a relapse after progress is another', () => {
  const run = watched();

  expect(run.after(1, ...verdicts(6, ...Array(20).fill('stuck')))).toEqual(['stuck at #6']);
  expect(run.after(1, ...verdicts(26, ...Array(10).fill(['looping', 'stuck']).flat()))).toEqual(['looping at #26']);
  expect(run.after(1)).toEqual([]);
  expect(run.after(1, ...verdicts(46, 'continue', 'stuck', 'done_accepted', 'done_accepted'))).toEqual([
    'stuck at #47',
    'goal met at #48',
  ]);
});

test('only the events in report.on are sent, and none from before the watch or before the change', () => {
  const run = watched({ on: ['reject'] });
  expect(run.after(1, ...verdicts(6, 'stuck', 'continue', 'reject', 'continue'))).toEqual(['work rejected at #8']);

  run.settings.on = ['stuck'];
  expect(run.after(1, ...verdicts(10, 'reject', 'stuck'))).toEqual(['stuck at #11']);
  expect(run.after(1, { type: 'stopped', reason: 'user' })).toEqual([]);
});

test('a revise is sent when report.on asks for it', () => {
  expect(watched().after(1, ...verdicts(6, 'revise'))).toEqual([]);
  expect(watched({ on: ['revise'] }).after(1, ...verdicts(6, 'revise'))).toEqual(['work held for a fix at #6']);
});

test('a loop that the critic missed is named from the evidence', () => {
  const run = watched();
  const notice = { type: 'notice', kind: 'looping', n: 6, text: 'The tree is as it was at #2.' };

  expect(run.after(1, notice, ...verdicts(6, 'continue'))).toEqual(['looping at #6']);
  expect(run.messages[0].body).toBe('The tree is as it was at #2.\n2 of 4 criteria met');
});

test('a lost login is told once however often it is retried, and again if a refresh did not mend it', () => {
  const run = watched({ silent_after: null });
  expect(run.after(1, run.block('auth', { since: 0 }))).toEqual([]);

  expect(run.after(1, run.block('auth'))).toEqual(['needs you']);
  expect(run.messages[0].body).toBe('claude is not logged in. Log in to it again, then: ouroboros refresh night');
  expect(run.after(3 * HOUR, run.block('auth'))).toEqual([]);
  expect(run.after(0, { type: 'control', kind: 'refresh' })).toEqual([]);
  expect(run.after(1, run.block('auth'))).toEqual(['needs you']);
});

test('a limit that comes and goes is one alert, but a longer one or a later one is news', () => {
  const run = watched({ ending: 'waiting', silent_after: null });
  const cleared = { type: 'blocks', blocks: [] };

  expect(run.after(0)).toEqual(['claude is limited']);
  expect(run.messages[0].body).toMatch(/^claude: usage limit, resets in 47m\nNow: waiting for a usage limit/);
  expect([run.after(HOUR, cleared), run.after(MINUTE, run.block('limit'))]).toEqual([[], []]);
  expect([run.after(1, cleared), run.after(HOUR), run.after(1, run.block('limit'))].flat()).toHaveLength(1);
  expect(run.after(1, run.block('limit', { until: run.now + 72 * HOUR }))).toEqual(['claude is limited']);
});

test('a step that fails once is not worth an alert, and one that keeps failing is worth one', () => {
  const run = watched();
  const fault = { type: 'fault', step: 'commit', message: 'No space left on device' };

  expect([1, 2, 3].map(() => run.after(MINUTE, fault))).toEqual([[], ['a step keeps failing'], []]);
});

test('silence counts from the last step or output, and is told once', () => {
  const run = watched();
  run.lastOutputAt = run.now + HOUR;

  expect([run.after(2 * HOUR), run.after(HOUR), run.after(9 * HOUR)]).toEqual([[], ['gone silent'], []]);
  expect([run.after(1, { type: 'checking' }), run.after(2 * HOUR)]).toEqual([[], ['gone silent']]);
});

test('a pause, a known wait and a machine that has just woken are not silence, but an overdue wait is', () => {
  expect(watched({ ending: 'paused' }).after(50 * HOUR)).toEqual([]);

  const run = watched();
  expect(run.after(0, { type: 'waiting', reason: 'limit', until: run.now + 10 * HOUR })).toEqual([]);
  expect(run.after(11 * HOUR)).toEqual([]);
  run.awakeMs = 2000;
  expect(run.after(2 * HOUR)).toEqual([]);
  run.awakeMs = MINUTE;
  expect(run.after(MINUTE)).toEqual(['gone silent']);
});

test('a digest comes every so often, just one after a long sleep, and one at the end', () => {
  const run = watched({ every: 4 * HOUR, silent_after: null, on: [] });

  expect([3, 1, 30, 1].map((hours) => run.after(hours * HOUR))).toEqual([[], ['digest'], ['digest'], []]);
  expect(run.after(1, { type: 'stopped', reason: 'after' })).toEqual(['stopped when its time was up']);
  expect(run.messages[0].body).toContain('5 iterations: 4 kept, 1 reverted; 2 of 4 criteria met\nMetric: 940 → ');
  expect(run.messages[0].body).toContain('1 decision made for you');
  expect(run.messages[0].body).toContain('#3 reverted: Cached parsed rows in a global map');
  expect(run.after(9 * HOUR)).toEqual([]);
});

test('an exec loop is told of in rounds, with its limits and its end', () => {
  const run = watched({ flow: 'ralph_loop', ending: 'waiting' });

  expect(run.after(0)).toEqual(['claude is limited']);
  expect(run.after(1, run.block('auth'))).toEqual(['needs you']);
  expect(run.after(1, { type: 'stopped', reason: 'budget' })).toEqual(['stopped with its token budget spent']);
  expect(run.messages[0].body).toContain('\n5 rounds: 5 kept\n');
  expect(run.messages[0].body).not.toMatch(/iteration|criteri|Metric|decision/);
});

test('alerts link to report.url, which may hold no token', () => {
  const urlIn = (url) =>
    parseConfig(`report: { url: "${url}" }`, { file: 'config.yml', harnesses: [] }).config.report.url;
  const run = watched({ url: urlIn('http://Box.local:8000') });
  const ruled = {
    verdict: 'stuck',
    action: 'keep',
    outcome: 'kept',
    reasons: ['No way on.'],
    alongWith: [],
    criteria: [],
  };
  run.after(MINUTE, { type: 'ruled', n: 6, ...ruled }, run.block('auth'));
  expect(run.messages.map(({ link }) => link)).toEqual([
    'http://box.local:8000/#iteration=6',
    'http://box.local:8000/',
  ]);
  expect(() => urlIn('http://box:8000/?token=hush')).toThrow(/^(?!.*hush).*no token or login/s);
  expect(() => urlIn('box:8000')).toThrow('starts with http://');
});
