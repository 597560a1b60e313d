import { join } from 'node:path';
import { writeWhole } from '../../activities/store/files.ts';
import { commandLine } from '../../core/shell.ts';
import { night } from '../support/night.ts';

/**
 * A run with a check, rejects, limits, a fallback and folds. `offset` shifts which iteration meets which.
 * Its agents and its check sign `trace` as they work, so that the audit has a witness besides the journal.
 * That is in the run's `folder`, which no power cut reaches.
 */
export function eventfulNight({ offset = 0, ...options } = {}) {
  const traced = (play) => `(turn) => (${trace})(turn, ${play}, turn.n + ${offset})`;
  const check = (folder) =>
    `echo "$$ $PPID check $OUROBOROS_ITERATION at" >> ${commandLine(`${folder}/trace`)}; date > check.out; test ! -e broken`;
  return night({
    ...options,
    script: { actor: traced(actor), critic: traced(critic), scribe: traced(() => {}) },
    config: (agent) => ({
      roles: { actor: { fallback: [agent('second')] } },
      checks: [{ name: 'whole', run: check(agent().command[2]) }],
    }),
  });
}

/** The run's agents have no network for `ms`, from when the first of them notices. */
export function loseNetwork(run, ms) {
  writeWhole(join(run.folder, 'outage'), String(ms));
}

// These run in the agent's process, and can use nothing else of this file.

async function trace(turn, play, beat) {
  const { fs, n, fail } = turn;
  const [trace, outage, offline] = ['trace', 'outage', 'offline'].map((name) => `${process.argv[2]}/${name}`);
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

function critic(_turn, beat) {
  if (beat % 4 === 3) return { verdict: 'reject', reason: 'It is not wanted.' };
}
