import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { writePageFile } from '../../../client/page/file.ts';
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
      /running lexer.*failed printer.*not done within 5.*blocked Document the printer.*done Add a <b>parser<\/b>.*merged as #1/,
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
      await sees('.task', 'merged as #3');
    }
    expect(complaints).toEqual([]);
  });
});

test("a request can name only one of the backlog's own tasks", async () => {
  const { run, launch } = backlog();
  const { url } = await serve(run);
  for (const task of ['docs', 'nothing', launch.runId])
    expect((await fetch(`${url}update?task=${task}`)).status, task).toBe(400);
});
