// One turn of the night's `claude`. It knows the script, the repository and its prompt, and not who is calling.
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { answer, begin, passing429, usageLimit } from './stream.mjs';

const QUESTION = 'Should the changes be numbered from one or from zero?';
const ALL_DONE = 'Every change is written, and the whole goal is done.';
const PROMISE = '<promise>COMPLETE</promise>';

const [folder, ...args] = process.argv.slice(2);
const kept = (name) => join(folder, name);
const script = JSON.parse(readFileSync(kept('script.json'), 'utf8'));
const prompt = args.at(-2) === '-p' && !args.at(-1).startsWith('-') ? args.at(-1) : readFileSync(0, 'utf8');
const next = script.tasks.findIndex((_, at) => !existsSync(`changes/${at + 1}`)) + 1;

begin();
const limitedUntil = Number(readFileSync(kept('limit'), 'utf8'));
if (Date.now() < limitedUntil) usageLimit(limitedUntil);
else if (/^# You are the (?:critic|scribe)/.test(prompt)) await review();
else await work();

async function work() {
  const turn = readFileSync(kept('turns'), 'utf8').split('\n').length;
  const mishap = script.mishaps[turn];
  appendFileSync(kept('turns'), `${mishap ?? 'work'}\n`);
  if (mishap === '429') passing429();
  if (mishap === 'limit') {
    const until = Math.round((Date.now() + script.limitMs) / 1000) * 1000;
    writeFileSync(kept('limit'), String(until));
    usageLimit(until);
  }
  await take(mishap === 'hang' ? Number.POSITIVE_INFINITY : script.turnMs);
  if (mishap === 'question') answer(QUESTION);

  const promise = prompt.includes(PROMISE) ? `\n${PROMISE}` : '';
  const change = Number(/^## (?:Your )?Task\b[^#]*?Write change (\d+)/m.exec(prompt)?.[1] ?? next);
  if (mishap === 'false done' || change === 0) answer(`${ALL_DONE}${promise}`);
  writeFileSync(`changes/${change}`, mishap === 'broken' ? 'broken\n' : 'good\n');
  if (prompt.includes('Commit your changes'))
    spawnSync('sh', ['-c', `git add -A && git commit -qm "Change ${change}"`]);
  answer(`Subject: Write change ${change}\nThe tests pass.${promise}`);
}

/** The critic never spots the broken change: only a loop that runs the tests can catch it. */
async function review() {
  await take(script.reviewMs);
  if (prompt.startsWith('# You are the scribe')) answer(JSON.stringify({ title: 'Work on the changes' }));
  if (next === 0) answer(JSON.stringify({ verdict: 'done_accepted', met: ['gap-work-finished'] }));
  const verdict = prompt.includes(QUESTION) ? 'answer' : prompt.includes(ALL_DONE) ? 'done_rejected' : 'continue';
  answer(JSON.stringify({ verdict, reply: 'Write the first change that is missing, numbered from one.' }));
}

/** Node's own start counts towards the turn. No turn outlives the night. */
async function take(ms) {
  while (performance.now() < ms) {
    await sleep(Math.min(250, ms - performance.now()));
    if (!existsSync(kept('script.json'))) process.exit(1);
  }
}
