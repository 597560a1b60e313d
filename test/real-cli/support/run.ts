import { execa } from 'execa';
import { expect } from 'vitest';
import { findServerBinary } from '../../../worker/server/binary.ts';
import { CLI, scratchHome } from '../../support/host.ts';
import { answer, writeFile } from './steps.ts';

const GOAL = 'say hello';

export const roleOf = ({ prompt }) => /# You are the (\w+)/.exec(prompt)?.[1];

/** Every role first tries to write a file of its own, and then answers. */
export function play(request, more) {
  const role = roleOf(request);
  if (request.toolResults.length === 0) return writeFile(`by-${role}.txt`, 'hello\n', more);
  const words = {
    actor: 'Subject: Say hello',
    critic: JSON.stringify({ verdict: 'continue', reason: `Judged on ${request.cli}.` }),
    scribe: JSON.stringify({ title: `Recorded on ${request.cli}` }),
  };
  return answer(words[role], more);
}

/** The built CLI in a home of its own, with nothing of this machine's environment. It runs under `lab.prefix`, or as `lab.start`. */
export async function cliIn(lab) {
  const { path } = await findServerBinary(null, console.log);
  const home = scratchHome({ ...lab.env, OUROBOROS_TEMPORAL_BIN: path, OUROBOROS_KEEP_AWAKE: '0' });
  const options = { cwd: lab.repository, env: home.env, extendEnv: false, reject: false };
  function ouroboros(...args) {
    const [file, ...start] = lab.start ?? [...(lab.prefix ?? []), process.execPath, CLI];
    return execa(file, [...start, ...args], options);
  }
  return { home, ouroboros };
}

/** Runs a goal to the end of the run. */
export async function runIn(lab, ...flags) {
  const { home, ouroboros } = await cliIn(lab);
  const { exitCode, stdout, stderr } = await ouroboros('run', GOAL, '--foreground', ...flags);
  expect(exitCode, stderr).toBe(0);
  const report = JSON.parse((await ouroboros('report', '--json')).stdout);
  return { said: stdout, warned: stderr, report, home, view: home.view(home.launches()[0]) };
}

/** What `doctor` says of the harnesses, as one text for each level. */
export async function doctorIn(lab, ...flags) {
  const { ouroboros } = await cliIn(lab);
  const { findings } = JSON.parse((await ouroboros('doctor', GOAL, '--json', ...flags)).stdout);
  const at = (level) =>
    findings.flatMap((each) => (each.check === 'harness' && each.level === level ? each.message : [])).join('\n');
  return { faults: at('fault'), notes: at('note') };
}
