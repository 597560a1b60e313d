import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readOwner } from '../../activities/process/turn-folder.ts';
import { readLines } from '../../activities/store/journal.ts';
import { runPath } from '../../activities/store/launch.ts';
import { isRunning } from '../../activities/store/process-identity.ts';

/** All that is wrong with an `eventfulNight` that has stopped. `killed` has the pids that were killed on purpose. */
export async function audit(run, killed = new Set()) {
  const memory = await run.attempt(['mem', 'check']);
  return [
    ...journal(run),
    ...records(run),
    ...commits(run),
    ...tree(run),
    ...turns(run, killed),
    ...strays(run),
    memory.exitCode !== 0 && `mem check failed: ${memory.stdout}${memory.stderr}`,
    fsck(run),
  ].filter(Boolean);
}

function journal(run) {
  const { runId } = run.launch();
  const { lines } = run.home.inside(() => readLines(runId, 0));
  return [
    ...lines.map((line) => line.type === 'fault' && `The step ${line.step} failed: ${line.message}`),
    ...lines.map((line) => line.reason === 'lost' && 'The run was lost.'),
    ...run.view().notices.map(({ kind, n, text }) => /person_edit|undone|restored/.test(kind) && `#${n}: ${text}`),
  ];
}

function records(run) {
  const recorded = run.records().map((text) => Number(text.match(/Iteration (\d+): /)?.[1]));
  return run.view().iterations.map(({ n }, index) => {
    const count = recorded.filter((each) => each === n).length;
    if (n !== index + 1) return `Iteration ${n} stands where ${index + 1} should.`;
    return count !== 1 && `Iteration ${n} has ${count} records.`;
  });
}

function commits(run) {
  const trailer = (name) => `%(trailers:key=Ouroboros-${name},valueonly,separator=%x2C)`;
  const log = run.git('log', '--reverse', `--format=%T|${trailer('Iteration')}|${trailer('Step')}|%s`);
  const all = log.split('\n').map((line) => line.split('|'));
  const seen = new Set();
  return all.flatMap(([tree, n, step, subject], index) => {
    const key = step ? `${n} ${step}` : subject;
    const repeated = seen.has(key);
    seen.add(key);
    return [
      tree === all[index - 1]?.[0] && `An empty commit: ${subject}`,
      repeated && `A duplicate commit: ${subject}`,
      step === 'person' && `Credited to a person, in iteration ${n}: ${subject}`,
    ];
  });
}

/** Work is in the tree exactly if it was kept, and nothing else is. */
function tree(run) {
  const files = new Set(run.git('ls-files', ':!.ouroboros', ':!README.md').split('\n').filter(Boolean));
  const kept = run.view().iterations.filter(({ outcome }) => outcome === 'kept' || outcome === 'held');
  const finished = ({ turns }) => turns.some(({ role, end }) => role === 'actor' && end?.ending === 'ok');
  const allowed = new Set(kept.flatMap(({ n }) => [`begun-${n}.txt`, `work-${n}.txt`]));
  const dirt = run.git('status', '--porcelain');
  return [
    ...kept.filter(finished).map(({ n }) => !files.has(`work-${n}.txt`) && `The work of iteration ${n} is lost.`),
    ...[...files].map((file) => !allowed.has(file) && `${file} should not be in the tree.`),
    dirt && `The checkout is not clean: ${dirt}`,
  ];
}

/** By the agents' own trace. One may run again only if it did not finish, or its supervisor was killed. */
function turns(run, killed) {
  const problems = new Set();
  const [over, finished] = [new Set(), new Map()];
  // An agent whose supervisor is gone has another parent.
  const spared = new Set(supervisors(run).flatMap(({ pid }) => (killed.has(pid) ? [] : pid)));
  let current = null;
  for (const line of readFileSync(join(run.folder, 'trace'), 'utf8').trimEnd().split('\n')) {
    const [pid, supervisor, role, n, what] = line.split(' ');
    const [agent, turn] = [`${pid} ${role} ${n}`, `${role} of iteration ${n}`];
    if (agent !== current) {
      if (over.has(agent)) problems.add(`Two agents at once, one of them the ${turn}.`);
      if (finished.has(turn)) problems.add(`The ${turn} had finished, and ran again.`);
      over.add(current);
      current = agent;
    }
    if (what === 'done' && spared.has(Number(supervisor))) finished.set(turn, agent);
  }
  return [...problems];
}

/** The agents, and the tools that they leave behind, have the run's folder among their arguments. */
function strays(run) {
  const processes = execFileSync('ps', ['-axww', '-o', 'command='], { encoding: 'utf8' }).split('\n');
  return [
    ...supervisors(run).map((supervisor) => isRunning(supervisor) && `A stray supervisor: ${supervisor.pid}`),
    ...processes.map((command) => command.includes(run.folder) && `A stray process: ${command}`),
  ];
}

function supervisors(run) {
  const folder = run.home.inside(() => runPath(run.launch().runId, 'turns'));
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('claim.json'))
    .flatMap((file) => readOwner(dirname(join(folder, file))).supervisor ?? []);
}

function fsck(run) {
  try {
    run.git('fsck', '--strict', '--no-dangling');
  } catch (error) {
    return `git fsck failed: ${error.stderr}`;
  }
}
