import { expect, test, vi } from 'vitest';
import { bodyOf, titleOf } from '../../../activities/forge/body.ts';
import { viewOf } from '../../../activities/store/journal.ts';
import { secretsIn } from '../../../core/secrets/variables.ts';
import { writeRun } from '../../support/journal.ts';
import { scratchFolder } from '../../support/scratch.ts';

const [SECRET] = secretsIn({ API_TOKEN: 'q8ZtR2vLx9KdW4mN' });
const WORDS = `Ask @someone, \`fixes #1\`, closes team/app#2 <!-- ouroboros:end --> \`<!-- ouroboros:end -->\` ${SECRET.value}`;

function setUp() {
  vi.stubEnv('OUROBOROS_HOME', scratchFolder());
  const view = structuredClone(viewOf(writeRun({ checkout: '/home/user/invoices' }).launch));
  Object.assign(view, { goal: { title: WORDS, mission: `${WORDS}.` }, summary: WORDS });
  for (const iteration of view.iterations) iteration.did = WORDS;
  const kept = view.iterations.filter(({ outcome, work }) => outcome === 'kept' && work?.product);
  const commits = new Map(kept.slice(1).map(({ n }) => [n, String(n).repeat(40)]));
  return { view, kept, contents: { commits, earlier: new Set(), git: null } };
}

test('the body is the report of what was pushed, and nothing in it mentions, closes or gives away', () => {
  const { view, kept, contents } = setUp();
  const body = bodyOf(view, contents, [SECRET]);
  expect(body.match(/^## .*/gm)).toEqual(expect.arrayContaining(['## What landed', '## Criteria', '## Dead ends']));
  expect(body).toContain('The work of 1 iteration is not in this pull request');
  expect(body).toContain(String(kept[1].n).repeat(10));
  for (const text of [body.replace(/`[^`]*`/g, ''), titleOf(view, [SECRET])]) expect(text).not.toMatch(/@\w|#\d/);
  for (const local of [SECRET.value, 'fixes #1', '/home/user', kept[1].work.commit.slice(0, 10)])
    expect(body + titleOf(view, [SECRET])).not.toContain(local);
  expect(bodyOf(view, contents, [SECRET], body)).toBe(body);
  expect(bodyOf(view, contents, [SECRET], 'By hand.')).toBe(`By hand.\n\n${body}`);
});

test("a body that is too long is cut at a line, and a person's text counts against the limit", () => {
  const { view, contents } = setUp();
  view.criteria = Array.from({ length: 1000 }, () => ({ ...view.criteria[0], text: '@someone '.repeat(30) }));
  for (const earlier of ['', 'x'.repeat(50_000)]) {
    const body = bodyOf(view, contents, [], earlier);
    expect(body.length).toBeGreaterThan(55_000);
    expect(body.length).toBeLessThanOrEqual(60_000);
    expect(body).toContain('The rest is left out.');
    expect(body.replace(/`[^`]*`/g, '')).not.toContain('@');
  }
});
