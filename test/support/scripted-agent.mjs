// An agent for the `command` harness. It plays the role that it is started in, from the script that `night` wrote.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { waitAtGate } from './gate.mjs';

const [folder, name = 'first'] = process.argv.slice(2);
const { OUROBOROS_ROLE: role, OUROBOROS_ITERATION, OUROBOROS_MODEL: model, OUROBOROS_EFFORT: effort } = process.env;
const task = process.env.OUROBOROS_TASK;
const n = Number(OUROBOROS_ITERATION);
const prompt = fs.readFileSync(0, 'utf8');
const log = join(folder, 'calls.jsonl');
const earlier = fs.readFileSync(log, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
fs.appendFileSync(
  log,
  `${JSON.stringify({ role, n, task, name, model, effort, pid: process.pid, cwd: process.cwd(), prompt })}\n`,
);

const turn = {
  n,
  /** In a backlog, the task's id. */
  task,
  name,
  prompt,
  /** How often this role has been called before in this iteration. */
  again: earlier.filter((call) => call.role === role && call.n === n && call.task === task).length,
  fs,
  write(path, content) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, content);
  },
  sh: (line) => execSync(line, { encoding: 'utf8', stdio: 'pipe' }),
  gate: (gate) => waitAtGate(folder, gate),
  fail(message) {
    fs.writeSync(2, `${message}\n`);
    process.exit(1);
  },
};

const usual = {
  actor() {
    turn.write(`work-${n}.txt`, `${n}\n`);
    return `Subject: Add work ${n}`;
  },
  critic: () => ({ verdict: 'continue', reason: 'It is sound.', reply: `Now do unit ${n + 1}.` }),
  scribe: () => ({ title: `Work ${n}` }),
};

const { script } = await import(pathToFileURL(join(folder, 'script.mjs')));
const answer = (await script[role]?.(turn)) ?? usual[role]();
console.log(typeof answer === 'string' ? answer : JSON.stringify(answer));
