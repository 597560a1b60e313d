import { join } from 'node:path';
import { writeWhole } from '../../activities/store/files.ts';
import { readLaunch } from '../../activities/store/launch.ts';
import { commandLine } from '../../core/shell.ts';
import { backlog, boxes, PLAIN } from '../e2e/backlog/support.ts';
import { night } from '../support/night.ts';

/**
 * A run with a check, rejects, limits, a fallback and folds. `offset` shifts which iteration meets which.
 * Its agents and its check sign `trace` as they work, so that the audit has a witness besides the journal.
 * That is in the run's `folder`, which no power cut reaches.
 */
export function eventfulNight({ offset = 0, ...options } = {}) {
  const script = { actor: traced(actor, offset), critic: traced(critic, offset), scribe: traced(() => {}) };
  return night({ ...options, script, config });
}

/** Tasks that conflict, break the check and meet limits, two at a time. Each signs a trace of its own. */
export function eventfulBacklog({ tasks, ...options }) {
  const run = backlog(boxes(...Array.from({ length: tasks }, (_, at) => `task-${at + 1}`)), {
    ...options,
    script: { actor: traced(taskActor), critic: traced(PLAIN.critic) },
    config: (agent) => ({ ...config(agent), tasks: { parallel: 2, max_iterations: 20 } }),
    files: { registry: '' },
  });
  const runOf = (task) => {
    const launch = () => run.home.inside(() => readLaunch(task.runId));
    return { ...run, task: task.id, launch, view: () => run.home.view(task) };
  };
  /** Each task that has begun, as a run that a fault can strike and the audit can read. */
  const taskRuns = (isWanted = () => true) =>
    run
      .view()
      .tasks.filter((task) => task.runId && isWanted(task))
      .map(runOf);
  return { ...run, task: undefined, taskRuns };
}

const traced = (play, offset = 0) => `(turn) => (${trace})(turn, ${play}, turn.n + ${offset})`;

function config(agent) {
  const file = `${commandLine(`${agent().command[2]}/trace`)}"$OUROBOROS_TASK"`;
  const run = `echo "$$ $PPID check $OUROBOROS_ITERATION at" >> ${file}; date > check.out; test ! -e broken`;
  return { roles: { actor: { fallback: [agent('second')] } }, checks: [{ name: 'whole', run }] };
}

/** The run's agents have no network for `ms`, from when the first of them notices. */
export function loseNetwork(run, ms) {
  writeWhole(join(run.folder, 'outage'), String(ms));
}

// These run in the agent's process, and can use nothing else of this file.

async function trace(turn, play, beat) {
  const { fs, n, task = '', fail } = turn;
  const [trace, outage, offline] = [`trace${task}`, 'outage', 'offline'].map((name) => `${process.argv[2]}/${name}`);
  const sign = (what) =>
    fs.appendFileSync(trace, `${process.pid} ${process.ppid} ${process.env.OUROBOROS_ROLE} ${n} ${what}\n`);
  const connect = () => {
    if (fs.existsSync(outage)) {
      fs.writeFileSync(offline, String(Date.now() + Number(fs.readFileSync(outage, 'utf8'))));
      fs.rmSync(outage);
    }
    if (!fs.existsSync(offline) || Date.now() > Number(fs.readFileSync(offline, 'utf8'))) return;
    sign('offline');
    fail('API Error: Connection error. (getaddrinfo ENOTFOUND api.example.com)');
  };
  sign('at');
  connect();
  const signing = setInterval(sign, 40, 'at');
  const answer = await play(turn, beat);
  clearInterval(signing);
  connect();
  sign('done');
  return answer;
}

async function actor({ n, name, again, write, sh, fail }, beat) {
  write(`begun-${n}.txt`, `${n}\n`);
  const limited = name === 'first' ? beat % 5 === 2 : beat % 10 === 2;
  if (limited && again < 2) fail(`Claude AI usage limit reached|${Math.ceil(Date.now() / 1000) + 1}`);
  if (beat % 3 === 0) sh(`sh -c 'sleep 600; :' '${process.argv[2]}' > /dev/null 2>&1 &`);
  await new Promise((resolve) => setTimeout(resolve, beat % 4 === 0 ? 2500 : 100));
  if (beat % 7 === 5) write('broken', `${n}\n`);
  write(`work-${n}.txt`, `${n}\n`);
  // A later try finds it committed already.
  if (beat % 6 === 1) sh(`git add -A && git -c user.name=A -c user.email=a@example.com commit -qm 'Own ${n}' || true`);
}

/** It flushes what it writes, so a power cut excuses no loss. */
async function taskActor({ n, task, name, again, fs, fail }) {
  const beat = Number(task.replace('task-', ''));
  const write = (path, text) => fs.writeFileSync(path, text, { flush: true });
  if (beat % 5 === 2 && name === 'first' && again < 1)
    fail(`Claude AI usage limit reached|${Math.ceil(Date.now() / 1000) + 1}`);
  await new Promise((resolve) => setTimeout(resolve, beat % 3 === 0 ? 2500 : 100));
  write(`${task}.txt`, `${task}\n`);
  if (beat % 7 === 3 && n === 1) write('broken', '1\n');
  else fs.rmSync('broken', { force: true });
  // Half of the tasks add a last line to one file, which also resolves a conflict in it.
  const lines = new Set([...(fs.readFileSync('registry', 'utf8').match(/^task-\d+$/gm) ?? []), task]);
  if (beat % 4 < 2) write('registry', `${[...lines].join('\n')}\n`);
  return `Subject: Do ${task} in iteration ${n}`;
}

function critic(_turn, beat) {
  if (beat % 4 === 3) return { verdict: 'reject', reason: 'It is not wanted.' };
}
