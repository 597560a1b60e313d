// Stories that give every key of every --json output a value. Each build plays them in a home of its own.
import { fakeClaude } from '../support/fake-claude/install.ts';
import { CHARTER, night } from '../support/night.ts';
import { homeWith, startLoop } from './support.ts';

const CHECKED_CHARTER = CHARTER.replace(
  'is finished',
  'is finished\n- [ ] The first unit exists\n  - check: `test -e work-1.txt`\n  - timeout: 1m',
);

/** For each command that has --json, what it printed. */
export async function jsonOutputs(cli) {
  const home = homeWith(cli);
  const outputs = { status: [], report: [], list: [], doctor: [] };
  async function sample(place, commands = ['status', 'report']) {
    for (const command of commands) {
      const { stdout } = await place.attempt([command, '--json']);
      outputs[command].push(JSON.parse(stdout));
    }
  }

  const [run, loop] = await Promise.all([eventfulRun(home), waitingLoop(home)]);
  await Promise.all([sample(run, ['status', 'report', 'list']), sample(loop)]);

  run.finish();
  await loop.ouroboros('stop', '--now');
  await Promise.all([run, loop].map((place) => place.when(({ stopped }) => stopped)));
  await Promise.all([sample(run, ['status', 'report', 'list']), sample(loop)]);

  await sample(night({ home, charter: CHECKED_CHARTER, config: everySetting }), ['doctor']);
  await sample(night({ home, charter: null, config: { critic: 'nobody' } }), ['doctor']);
  return outputs;
}

/** A question, steering, a metric, a met criterion, a charter edit and a revert. It is held in its last iteration. */
async function eventfulRun(home) {
  const claude = fakeClaude(async ({ n, fs, gate }) => {
    const resetsAt = Math.round(Date.now() / 1000) + 86_400;
    const usage = { status: 'allowed', rateLimitType: 'seven_day', utilization: n / 10, resetsAt };
    fs.writeSync(1, `${JSON.stringify({ type: 'rate_limit_event', rate_limit_info: usage })}\n`);
    fs.writeFileSync(n === 2 ? 'broken.txt' : `work-${n}.txt`, `${n}\n`);
    if (n === 2) fs.appendFileSync('.ouroboros/goal.md', '\n## Constraints\nNone.\n');
    else await gate(n);
  });
  const run = night({
    home,
    env: claude.env,
    charter: CHECKED_CHARTER,
    script: {
      critic: ({ n }) => (n === 1 ? { verdict: 'answer', question: 'Which way?', reply: 'This way.' } : undefined),
      scribe: ({ n }) => ({ title: `Work ${n}`, summary: 'It goes well.' }),
    },
    config: {
      roles: { actor: { harness: 'claude', command: null, model: 'opus', effort: 'high' } },
      checks: ['test ! -e broken.txt'],
      metric: { run: 'ls | wc -l', goal: 'max' },
    },
  });
  await run.ouroboros('run', '--max-iterations', '3', '--for', '8h');
  await claude.reached(1);
  await run.ouroboros('steer', 'Keep it small.');
  claude.open(1);
  await claude.reached(3);
  return { ...run, finish: () => claude.open(3) };
}

/** A loop with a budget, which has done one round and waits for a limit on its model. */
async function waitingLoop(home) {
  const script = ({ n, fs, hitLimit }) => {
    if (n === 1) return;
    const resetsAt = Math.round(Date.now() / 1000) + 86_400;
    const usage = { status: 'rejected', rateLimitType: 'seven_day_opus', resetsAt };
    fs.writeSync(1, `${JSON.stringify({ type: 'rate_limit_event', rate_limit_info: usage })}\n`);
    hitLimit();
  };
  const loop = await startLoop(home, script, '-a', 'claude/opus', '--budget', '1');
  await loop.when(({ waiting }) => waiting);
  return loop;
}

/** A config with a value for each key that is off or empty by default. */
function everySetting(agent) {
  const entry = (name) => ({ ...agent(name), model: 'large', effort: 'high', args: ['--quiet'] });
  const role = { ...entry('first'), idle_timeout: '5m', fallback: [entry('second')] };
  return {
    roles: { actor: role, critic: role, scribe: role },
    git: { branch: 'night' },
    stop: {
      after: '8h',
      until: '07:30',
      max_iterations: 9,
      max_usage: 0.8,
      max_cost_usd: 5,
      on_done_accepted: 2,
      max_stuck: 3,
    },
    limits: { reserve: { claude: 0.9 } },
    checks: [{ name: 'tests', run: 'true' }],
    metric: { run: 'echo 1', margin: 0.1 },
    protect: ['LICENSE'],
    worktree: { setup: 'true' },
  };
}
