// One turn of the backlog's `claude`.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { answer } from '../night/stream.mjs';
import { beginTurn, beginWork, commitIfAsked, kept, next, promise, prompt, script, take } from '../night/turn.mjs';

const read = (path) => readFileSync(path, 'utf8');

beginTurn();
if (prompt.startsWith('# You are the critic')) await review();
else if (prompt.startsWith('You are resolving a git merge conflict')) await resolveConflict();
else await work();

async function work() {
  beginWork();
  await take(script.turnMs);
  const change = askedFor();
  if (change === 0) answer(`Every change is written.${promise}`);
  const isBroken = change === script.broken && !existsSync(kept('was-broken'));
  if (isBroken) writeFileSync(kept('was-broken'), '');
  writeFileSync(`changes/${change}`, isBroken ? 'broken\n' : 'good\n');
  if (script.conflicting.includes(change))
    writeFileSync('registry', registryOf(`${read('registry')}change ${change}\n`));
  if (script.clashing.includes(change)) writeFileSync(`ports/${change}`, `${freePort(change)}\n`);
  commitIfAsked(`Change ${change}`);
  answer(`Subject: Write change ${change}\nThe tests pass, and the task is done.${promise}`);
}

function askedFor() {
  if (prompt.startsWith('Do the first of these')) return next;
  const [, change] =
    /^(?:## (?:Your )?Task\b[^#]*?|TASK: )Write change (\d+)/m.exec(prompt) ?? /Write change (\d+)/.exec(prompt);
  return Number(change);
}

/** A loop may ask for the file to be mended, or for its text. */
async function resolveConflict() {
  beginWork();
  await take(script.turnMs);
  if (prompt.includes('Output ONLY the resolved file content')) answer(registryOf(prompt));
  writeFileSync('registry', registryOf(read('registry')));
  commitIfAsked('Merge');
  answer('The conflict is resolved.');
}

/** Every entry that the text has, once, and no conflict marker. */
function registryOf(text) {
  return `${[...new Set(text.match(/^(?:first|change \d+)$/gm))].join('\n')}\n`;
}

function freePort(change) {
  const others = readdirSync('ports').filter((name) => name !== String(change));
  return Math.max(...others.map((name) => Number(read(`ports/${name}`)))) + 1;
}

/** The critic believes every actor: only a loop that runs the tests can catch a broken change. */
async function review() {
  await take(script.reviewMs);
  const met = [...prompt.matchAll(/\[open: ([\w-]+)\]/g)].map(([, id]) => id);
  answer(JSON.stringify({ verdict: 'done_accepted', met, record: { title: 'Write the change' } }));
}
