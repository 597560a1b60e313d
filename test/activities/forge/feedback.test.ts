import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { hasNewFeedback, readCi, readReview } from '../../../activities/forge/feedback.ts';
import { GitHub } from '../../../activities/forge/github/client.ts';
import { settleDone } from '../../../activities/forge/watch.ts';
import { actorFeedback, deliverFeedback } from '../../../activities/roles/feedback.ts';
import { viewOf } from '../../../activities/store/journal.ts';
import { noPullRequest } from '../../../core/forge/state.ts';
import { needsOf } from '../../../core/journal/facts/needs.ts';
import { newsOf, unreadFeedback } from '../../../core/journal/facts/pull-request.ts';
import { github, NO_GH } from '../../support/github.ts';
import { writeRun } from '../../support/journal.ts';
import { makeRepository, scratchFolder } from '../../support/scratch.ts';

const [FIRST, SECOND, THIRD] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));

async function setUp() {
  vi.stubEnv('OUROBOROS_HOME', scratchFolder());
  const root = makeRepository(join(scratchFolder(), 'app'));
  const hub = await github(root);
  hub.pulls.push({ number: 1, reviews: [], diff: [], conversation: [] });
  const { launch, append } = writeRun({ checkout: root, ending: 'paused' });
  const view = () => viewOf(launch);
  append({ ...view(), type: 'settings', keepsPullRequest: true });
  const repository = { host: 'github.localhost', owner: 'team', name: 'app' };
  const client = new GitHub(repository, { PATH: process.env.PATH, ...hub.env });
  let pull = {
    ...noPullRequest(),
    number: 1,
    url: 'http://github.localhost/1',
    state: 'open',
    head: FIRST,
    through: 5,
  };
  const set = (change) => {
    pull = { ...pull, ...change };
    append({ type: 'pull_request', pullRequest: pull });
  };
  set({});
  /** Gives the actor's section of the prompt. The iteration keeps a change if `keeps`. */
  function iterate(n, { keeps = false } = {}) {
    append({ type: 'iteration_started', n });
    deliverFeedback(launch, n);
    const prompt = actorFeedback(launch, view(), n);
    if (keeps) append({ type: 'work', n, work: { from: FIRST, commit: SECOND } });
    append({ type: 'iteration_ended', n, outcome: keeps ? 'kept' : 'unchanged' });
    return prompt;
  }
  const look = async (change = {}) => {
    set(change);
    set(await readCi(launch, client, pull));
    return pull.ci;
  };
  const needs = () => needsOf(view(), 'running', Date.now()).map(({ kind }) => kind);
  const isNews = () => hasNewFeedback(root, 'main', view(), { PATH: process.env.PATH, ...hub.env });
  return { hub, launch, isNews, view, set, look, iterate, needs, review: () => readReview(launch, client, pull) };
}

describe.skipIf(NO_GH)('what comes back from a pull request', () => {
  test('an account that may not ask who can write takes up no comment, and is not stuck on it', async () => {
    const { hub, view, review, iterate } = await setUp();
    hub.comment('maintainer', 'Rename it.');
    hub.intercept = ({ path }) =>
      /permission/.test(path) ? hub.json({ message: 'Must have push access.' }, 403) : undefined;
    await review();

    expect(view().feedback).toMatchObject([{ kind: 'ignored', title: 'maintainer' }]);
    expect(iterate(6)).toBe('');
  });

  test("only a writer's words reach the actor, from every page, and once", async () => {
    const { hub, view, review, iterate } = await setUp();
    hub.pageSize = 3;
    Object.assign(hub.permissions, { owner: 'admin', reader: 'read' });
    for (const login of ['stranger', 'reader', 'helper[bot]']) hub.comment(login, `Unwanted, from ${login}`);
    hub.comment('maintainer', 'Rename it.<!-- Unwanted -->');
    hub.comment('owner', 'Split it.', 'reviews', { state: 'CHANGES_REQUESTED' });
    hub.comment('owner', 'Unwanted praise', 'reviews', { state: 'APPROVED' });
    const draft = hub.comment('owner', 'Unwanted draft', 'reviews', { state: 'PENDING' });
    hub.comment('owner', 'Unwanted draft', 'diff', { path: 'a.ts', pull_request_review_id: draft });
    for (const digit of '1234') hub.comment('maintainer', digit.repeat(50_000));
    await review();
    await review();

    expect(hub.sent('GET', /permission/)).toHaveLength(4);
    expect(JSON.stringify(view())).not.toContain('Unwanted');
    const [first, second, third] = [6, 7, 8].map((n) => iterate(n));
    expect(first).toMatch(/Split it\..*Rename it\..*1111.*3333/s);
    expect(first.length).toBeLessThan(25_000);
    expect([second.includes('4444'), second.includes('Rename'), third]).toEqual([true, false, '']);
  });

  test('a failure is a unit once, only for the pushed head, and not while its fix is on the way', async () => {
    const { hub, view, set, look, iterate, needs } = await setUp();
    hub.ci = () => [{ name: 'test', conclusion: 'failure', summary: 'It broke.' }];
    expect(await look()).toBe('failed');
    expect(newsOf(view(), 5)).toEqual({ through: 5, ci: 'red', unread: true });
    expect(iterate(6, { keeps: true })).toContain('It broke.');

    // This head was landed before iteration 6.
    await look({ head: SECOND });
    expect([unreadFeedback(view()), needs()]).toEqual([[], []]);
    await look({ head: THIRD, through: 6 });
    expect(iterate(7)).toContain('It broke.');
    await look();
    expect(iterate(8)).toMatch(/^# The pull request\n\nCI fails .* The logs are in /);
    expect(needs()).toEqual(['ci']);

    await look({ head: 'd'.repeat(40), through: 8 });
    set({ head: 'e'.repeat(40), ci: 'pending', failed: [] });
    expect([iterate(9), needs()]).toEqual(['', []]);
  });

  test("a stopped run has news when a look would journal a writer's comment or another failed job", async () => {
    const { hub, isNews, look, review } = await setUp();
    const fail = (...names) => Object.assign(hub, { ci: () => names.map((name) => ({ name, conclusion: 'failure' })) });
    fail('test');
    await look();
    hub.comment('stranger', 'Unwanted');
    expect(await isNews()).toBe(false);

    hub.comment('maintainer', 'Rename it.');
    expect(await isNews()).toBe(true);
    await review();
    expect(await isNews()).toBe(false);
    fail('test', 'lint');
    expect(await isNews()).toBe(true);
  });

  test('no CI is not red CI, and jobs have time to appear', async () => {
    const { hub, launch, view, look } = await setUp();
    const minutesAgo = (minutes) => ({ headSince: Date.now() - minutes * 60_000 });
    expect([await look(minutesAgo(0)), await look(minutesAgo(3))]).toEqual(['pending', 'none']);
    expect(newsOf(view(), 5).ci).toBe('clear');
    hub.statuses = () => [{ context: 'quick', state: 'success' }];
    expect([await look(minutesAgo(0)), await look(minutesAgo(3))]).toEqual(['pending', 'passed']);
    hub.statuses = () => [];
    expect([await look(minutesAgo(3)), await look(minutesAgo(31))]).toEqual(['pending', 'none']);

    settleDone(launch, { iteration: 5, outcome: 'timeout' });
    expect(view().notices.at(-1).text).toContain('no result within 30m');
  });
});
