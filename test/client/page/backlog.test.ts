import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { writePageFile } from '../../../client/page/file.ts';
import { noTaskPullRequest } from '../../../core/backlog/state.ts';
import { madeUpBacklog } from '../../support/made-up-backlog.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { inChromium, overflows, PHONE, seriousFindings } from './chromium.ts';
import { serve } from './served.ts';

function backlog() {
  const made = madeUpBacklog([
    { id: 'parser', title: 'Add a <b>parser</b>', issue: { number: 7, url: 'javascript:alert(1)' } },
    'printer',
    { id: 'docs', title: 'Document the printer', after: ['printer'] },
    'lexer',
  ]);
  made.start('parser', { iterations: 2, ending: 'stopped' });
  made.end('parser');
  made.start('printer', { ending: 'stopped' });
  made.end('printer', 'It was not done within 5 iterations.');
  made.start('lexer');
  return made;
}

inChromium("a backlog's page", (open) => {
  test.each(['live', 'saved'])("%s, it has a row for each task, which opens to that task's run", async (kind) => {
    const { run, end } = backlog();
    const file = join(scratchFolder(), 'run.html');
    if (kind === 'saved') await writePageFile(run, file);
    const url = kind === 'saved' ? pathToFileURL(file).href : (await serve(run)).url;
    const { page, text, sees, complaints } = await open(url, PHONE);
    expect(await text('#gauges')).toContain('1 of 4 done');
    expect(await text('.tasks')).toMatch(
      /running lexer.*failed printer.*not done within 5.*blocked Document the printer.*done Add a <b>parser<\/b>.*kept as #1/,
    );
    expect(await text('#problems')).toContain('1 task has failed That blocks 1 other.');
    expect(await page.locator('a:not([href^="#"])').count()).toBe(0);
    expect(await overflows(page)).toBe(false);
    if (kind === 'saved') expect(await seriousFindings(page)).toEqual([]);

    await page.click('#decisions a');
    await sees('.opened', 'too few columns');
    expect(page.url()).toBe(`${url}#task=parser&iteration=2`);
    await page.reload();
    await sees('.opened', 'too few columns');
    await page.getByRole('link', { name: 'All tasks of night' }).click();
    await page.getByRole('link', { name: 'Document the printer' }).click();
    await sees('main', 'It has not started');
    await page.goBack();
    await page.getByRole('link', { name: 'lexer' }).click();
    await sees('#now', 'The actor is on iteration 2');
    expect(await text('.masthead')).toContain('night.lexer');
    if (kind === 'live') {
      end('lexer');
      await sees('.task', 'kept as #3');
    }
    expect(complaints).toEqual([]);
  });

  test("a row says where its task's pull request stands, also to a search and with scripts off", async () => {
    const ids = ['green', 'red', 'landed', 'stuck'];
    const { run, start, end, set } = madeUpBacklog(ids);
    for (const id of ids) {
      start(id, { ending: 'stopped' });
      end(id);
    }
    const pull = (id, fields) => set(id, { pullRequest: { ...noTaskPullRequest(), ...fields } });
    const opened = (number) => ({ number, url: `https://example.com/pull/${number}`, state: 'open' });
    pull('green', { ...opened(11), ci: 'passed' });
    pull('red', { ...opened(12), ci: 'failed', failed: ['lint'] });
    pull('landed', { ...opened(13), state: 'merged', ci: 'failed' });
    pull('stuck', { problem: { kind: 'blocked', text: 'gh is logged out.', since: 1, until: null } });
    const { url } = await serve(run);

    const { page, sees } = await open(url, PHONE);
    await sees('.tasks', 'green');
    expect(await page.locator('.tasks p').allInnerTexts()).toEqual([
      'stuck · 2 iterations · kept as #4 · No pull request yet',
      'landed · 2 iterations · kept as #3 · Pull request 13 is merged',
      'red · 2 iterations · kept as #2 · Pull request 12 is open; CI has failed (lint)',
      'green · 2 iterations · kept as #1 · Pull request 11 is open; CI has passed',
    ]);
    expect(await overflows(page)).toBe(false);
    await page.getByRole('searchbox', { name: 'Search the tasks' }).fill('CI failed');
    await sees('#tasks', '1 of 4 match.');
    expect(await page.locator('.tasks a[target]').getAttribute('href')).toBe('https://example.com/pull/12');

    const plain = await open(url, { javaScriptEnabled: false });
    expect(await plain.text('#plain-tasks')).toContain('12 (https://example.com/pull/12) is open; CI has failed');
  });
});

test("a request can name only one of the backlog's own tasks", async () => {
  const { run, launch } = backlog();
  const { url } = await serve(run);
  for (const task of ['docs', 'nothing', launch.runId])
    expect((await fetch(`${url}update?task=${task}`)).status, task).toBe(400);
});
