import { setTimeout as sleep } from 'node:timers/promises';
import { instantAgent, PAUSE_MS } from '../agents/instant.ts';
import { onBothBuilds } from '../builds.ts';
import { ouroborosOn } from '../loops/ouroboros.ts';
import { PEERS } from '../loops/peers.ts';
import { couldNotRun, startPeer } from '../loops/process.ts';
import { handoffs, median } from '../samples.ts';
import { makeSite } from '../site.ts';

const WARM_UP = 3;

export async function measure({ quick }) {
  const rounds = WARM_UP + (quick ? 4 : 22);
  const all = Object.keys(PEERS);
  // Ralphy leaves commits to the agent, so it has no commit of its own to time.
  const committing = all.filter((name) => name !== 'ralphy');
  const cases = [
    { label: 'After an instant turn', atMost: 100, peers: all },
    { label: `After a turn of ${PAUSE_MS} ms`, atMost: 100, peers: [], pauseMs: PAUSE_MS },
    { label: 'With a commit', peers: committing, commit: true },
  ];
  const [now, released] = await onBothBuilds(async (home) => {
    const times = [];
    for (const job of cases) times.push(await ofOuroboros(home, rounds, job));
    return times;
  });
  const rows = [];
  for (const [at, { label, atMost, peers, ...job }] of cases.entries()) {
    const others = { released: released[at] };
    for (const name of peers) others[name] = await ofPeer(name, rounds, job).catch((error) => couldNotRun(name, error));
    rows.push({ label, value: now[at], unit: 'ms', atMost, others });
  }
  return rows;
}

async function ofOuroboros(home, rounds, { commit, pauseMs }) {
  const site = makeSite();
  const agent = instantAgent(site, pauseMs);
  const run = ouroborosOn(site, home);
  const flags = ['--detach', '--max-iterations', String(rounds), ...(commit ? ['--commit'] : [])];
  await run.command('exec', '-f', 'ralph_loop', '-a', 'claude', ...flags, 'Move the work on.');
  await run.when(() => agent.turns().length >= rounds);
  await run.stopped();
  return median(handoffs(agent.turns().slice(WARM_UP)));
}

async function ofPeer(name, rounds, { commit }) {
  const tasks = Array.from({ length: rounds }, (_, at) => `Take step ${at + 1}`);
  const { files, command } = await PEERS[name]({ tasks, commit });
  const site = makeSite(files);
  const agent = instantAgent(site);
  const peer = startPeer(site, command);
  const deadline = Date.now() + 120_000;
  while (peer.running() && agent.turns().length < rounds && Date.now() < deadline) await sleep(250);
  await peer.stop();
  if (agent.turns().length < rounds) throw new Error(peer.output());
  return median(handoffs(agent.turns().slice(WARM_UP, rounds)));
}
