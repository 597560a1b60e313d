import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readOwner } from '../../activities/process/turn-folder.ts';
import { readText } from '../../activities/store/files.ts';
import { readLines } from '../../activities/store/journal.ts';
import { runPath } from '../../activities/store/launch.ts';
import { isRunning } from '../../activities/store/process-identity.ts';
import { auditBranch } from './audit-backlog.ts';
import { standstills } from './standstills.ts';

const STANDSTILL_MS = 60_000;

/** All that is wrong with an `eventfulNight` or `eventfulBacklog` that has stopped. `strikes` has what the faults gave, with their times. */
export async function audit(run, strikes = []) {
  const memory = await run.attempt(['mem', 'check']);
  return [
    ...auditJournal(run, strikes),
    ...records(run),
    ...commits(run),
    ...(run.taskRuns ? tasks(run, strikes) : tree(run, journalOf(run), strikes)),
    ...turns(run, strikes),
    ...strays(run),
    memory.exitCode !== 0 && `mem check failed: ${memory.stdout}${memory.stderr}`,
    fsck(run),
  ].filter(Boolean);
}

/** The part of the audit that can be made of a live run. */
export function auditJournal(run, strikes) {
  const lines = journalOf(run);
  return [...journal(run, lines), ...failedSteps(run, lines, strikes)].filter(Boolean);
}

export function journalOf(run) {
  const { runId } = run.launch();
  return run.home.inside(() => readLines(runId, 0)).lines;
}

function journal(run, lines) {
  const misnamed = ({ type, detail, observation }) =>
    type === 'turn_ended' && detail.includes('ENOTFOUND') && observation.sign !== 'network';
  return [
    ...lines.map((line) => line.reason === 'lost' && 'The run was lost.'),
    ...lines.filter(misnamed).map(({ id, ending }) => `A lost network was taken for "${ending}" in ${id}.`),
    ...standstills(lines, STANDSTILL_MS).map(({ after, ms, open }) => {
      const length = open ? 'over a minute' : `${Math.round(ms / 1000)} s`;
      const when = `after "${after.type}" at ${new Date(after.at).toISOString()}`;
      return `The run stood still for ${length} with nothing under "Needs you", ${when}.`;
    }),
    ...run.view().notices.map(({ kind, n, text }) => /person_edit|undone|restored/.test(kind) && `#${n}: ${text}`),
  ];
}

/** Each `git gc --prune=now` may fail one git command, in the iteration that it ends in or one that it overlaps. */
function failedSteps(run, lines, strikes) {
  const unused = new Set(strikes.filter(({ pruned }) => pruned === run.root));
  const iterationEnds = lines.filter(({ type }) => type === 'iteration_ended').map(({ at }) => at);
  return lines
    .filter(({ type }) => type === 'fault')
    .map(({ at, step, message }) => {
      const isCause = ({ from, to }) => from <= at && !iterationEnds.some((end) => to < end && end < at);
      const isExcused = /^git \S+ failed/.test(message) && unused.delete([...unused].find(isCause));
      return !isExcused && `The step ${step} failed: ${message}`;
    });
}

function records(run) {
  const texts = run.records();
  return run.view().iterations.map(({ n, task }, index) => {
    const count = texts.filter((text) =>
      task ? text.includes(`It is the task ${task} of`) : Number(text.match(/Iteration (\d+): /)?.[1]) === n,
    ).length;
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
function tree(run, lines, strikes) {
  const files = new Set(run.git('ls-files', ':!.ouroboros', ':!README.md').split('\n').filter(Boolean));
  const kept = run.view().iterations.filter(({ outcome }) => outcome === 'kept' || outcome === 'held');
  const finished = ({ turns }) => turns.some(({ role, end }) => role === 'actor' && end?.ending === 'ok');
  const allowed = new Set(kept.flatMap(({ n }) => [`begun-${n}.txt`, `work-${n}.txt`]));
  const dirt = run.git('status', '--porcelain');
  const isWhole = (n) => {
    const text = files.has(`work-${n}.txt`) && run.read(`work-${n}.txt`);
    return text === `${n}\n` || (text === '' && wasCutUnflushed(n, lines, strikes));
  };
  return [
    ...kept.filter(finished).map(({ n }) => !isWhole(n) && `The work of iteration ${n} is lost.`),
    ...[...files].map((file) => !allowed.has(file) && `${file} should not be in the tree.`),
    dirt && `The checkout is not clean: ${dirt}`,
  ];
}

/** Each task's run is audited too. */
function tasks(run, strikes) {
  const ofTasks = run.taskRuns().flatMap((each) => {
    const isLive = !each.view().stopped && 'Its run is still live.';
    const problems = [...auditJournal(each, strikes), ...turns(each, strikes), ...straySupervisors(each), isLive];
    return problems.filter(Boolean).map((problem) => `${each.task}: ${problem}`);
  });
  return [...auditBranch(run), ...ofTasks];
}

/** An agent flushes nothing, so a power cut can empty its files until the loop has taken its turn back. */
function wasCutUnflushed(n, lines, strikes) {
  const { id, at } = lines.findLast((line) => line.type === 'turn_started' && line.n === n && line.role === 'actor');
  const end = lines.find((line) => line.type === 'turn_ended' && line.id === id);
  return strikes.some(({ powerCut, to }) => powerCut && at < to && to < end?.at);
}

/** By the agents' own trace. One may run again only if it did not finish, or its supervisor or its result was destroyed. */
function turns(run, strikes) {
  const killed = new Set(strikes.flatMap(({ killed = [] }) => killed.map(({ pid, started }) => `${pid} ${started}`)));
  const problems = new Set();
  const [over, finished] = [new Set(), new Map()];
  // An agent whose supervisor is gone has another parent.
  const spared = new Set(
    supervisors(run).flatMap(({ pid, started, turn }) => (killed.has(`${pid} ${started}`) ? [] : `${pid} ${turn}`)),
  );
  let current = null;
  for (const line of (readText(join(run.folder, `trace${run.task ?? ''}`)) ?? '').split('\n').slice(0, -1)) {
    const [pid, supervisor, role, n, what] = line.split(' ');
    const [agent, turn] = [`${pid} ${role} ${n}`, `${role} of iteration ${n}`];
    if (agent !== current) {
      if (over.has(agent)) problems.add(`Two agents at once, one of them the ${turn}.`);
      if (finished.has(turn)) problems.add(`The ${turn} had finished, and ran again.`);
      over.add(current);
      current = agent;
    }
    if (what === 'done' && spared.has(`${supervisor} ${n}-${role}`)) finished.set(turn, agent);
  }
  return [...problems];
}

/** The agents, and the tools that they leave behind, have the run's folder among their arguments. */
function strays(run) {
  const processes = execFileSync('ps', ['-axww', '-o', 'command='], { encoding: 'utf8' }).split('\n');
  return [
    ...straySupervisors(run),
    ...processes.map((command) => command.includes(run.folder) && `A stray process: ${command}`),
  ];
}

function straySupervisors(run) {
  return supervisors(run).map((supervisor) => isRunning(supervisor) && `A stray supervisor: ${supervisor.pid}`);
}

function supervisors(run) {
  const folder = run.home.inside(() => runPath(run.launch().runId, 'turns'));
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('claim.json'))
    .flatMap((file) => {
      const { supervisor } = readOwner(dirname(join(folder, file)));
      // Pids come round again in a long run.
      return supervisor ? { ...supervisor, turn: file.match(/\/(\d+-[a-z]+)/)?.[1] } : [];
    });
}

function fsck(run) {
  try {
    run.git('fsck', '--strict', '--no-dangling');
  } catch (error) {
    return `git fsck failed: ${error.stderr}`;
  }
}
