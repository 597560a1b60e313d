// What the scripted `claude`s share. Each knows its script, the repository and its prompt, and not who is calling.
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { begin, usageLimit } from './stream.mjs';

const PROMISE = '<promise>COMPLETE</promise>';

const [folder, ...args] = process.argv.slice(2);
export const kept = (name) => join(folder, name);
export const script = JSON.parse(readFileSync(kept('script.json'), 'utf8'));
export const prompt = args.at(-2) === '-p' && !args.at(-1).startsWith('-') ? args.at(-1) : readFileSync(0, 'utf8');
/** The end of an answer that says the work is done, for a loop that asks for one. */
export const promise = prompt.includes(PROMISE) ? `\n${PROMISE}` : '';
/** Whether a critic is to write the record too. */
export const asksForRecord = prompt.includes('The last key is `record`');
/** The first change that the tree lacks, or 0. */
export const next = script.tasks.findIndex((_, at) => !existsSync(`changes/${at + 1}`)) + 1;

/** Ends the turn if the account is at its limit. */
export function beginTurn() {
  begin();
  const limitedUntil = Number(readFileSync(kept('limit'), 'utf8'));
  if (Date.now() < limitedUntil) usageLimit(limitedUntil);
}

/** Numbers a working turn, even when several begin at once, and gives its mishap. A limit ends the turn. */
export function beginWork() {
  appendFileSync(kept('pids'), `${process.pid}\n`);
  const turn = readFileSync(kept('pids'), 'utf8').split('\n').lastIndexOf(String(process.pid)) + 1;
  const mishap = script.mishaps[turn];
  appendFileSync(kept('turns'), `${mishap ?? 'work'}\n`);
  if (mishap !== 'limit') return mishap;
  const until = Math.round((Date.now() + script.limitMs) / 1000) * 1000;
  writeFileSync(kept('limit'), String(until));
  usageLimit(until);
}

export function commitIfAsked(subject) {
  if (/Commit your changes|Run 'git commit/.test(prompt))
    spawnSync('sh', ['-c', `git add -A && git commit -qm "${subject}"`]);
}

/** Node's own start counts towards the turn. No turn outlives the night. */
export async function take(ms) {
  while (performance.now() < ms) {
    await sleep(Math.min(250, ms - performance.now()));
    if (!existsSync(kept('script.json'))) process.exit(1);
  }
}
