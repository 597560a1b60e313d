// One turn of the night's `claude`.
import { writeFileSync } from 'node:fs';
import { answer, passing429 } from './stream.mjs';
import { asksForRecord, beginTurn, beginWork, commitIfAsked, next, promise, prompt, script, take } from './turn.mjs';

const QUESTION = 'Should the changes be numbered from one or from zero?';
const ALL_DONE = 'Every change is written, and the whole goal is done.';
const RECORD = { title: 'Work on the changes' };

beginTurn();
if (/^# You are the (?:critic|scribe)/.test(prompt)) await review();
else await work();

async function work() {
  const mishap = beginWork();
  if (mishap === '429') passing429();
  await take(mishap === 'hang' ? Number.POSITIVE_INFINITY : script.turnMs);
  if (mishap === 'question') answer(QUESTION);

  const change = Number(/^## (?:Your )?Task\b[^#]*?Write change (\d+)/m.exec(prompt)?.[1] ?? next);
  if (mishap === 'false done' || change === 0) answer(`${ALL_DONE}${promise}`);
  writeFileSync(`changes/${change}`, mishap === 'broken' ? 'broken\n' : 'good\n');
  commitIfAsked(`Change ${change}`);
  answer(`Subject: Write change ${change}\nThe tests pass.${promise}`);
}

/** The critic never spots the broken change: only a loop that runs the tests can catch it. */
async function review() {
  await take(script.reviewMs);
  if (prompt.startsWith('# You are the scribe')) answer(JSON.stringify(RECORD));
  const judge = (opinion) => answer(JSON.stringify({ ...opinion, ...(asksForRecord && { record: RECORD }) }));
  if (next === 0) judge({ verdict: 'done_accepted', met: ['gap-work-finished'] });
  const verdict = prompt.includes(QUESTION) ? 'answer' : prompt.includes(ALL_DONE) ? 'done_rejected' : 'continue';
  judge({ verdict, reply: 'Write the first change that is missing, numbered from one.' });
}
