import { COMMAND_HARNESS } from '../../../core/chain.ts';
import type { ChainEntry } from '../../../core/chain-schema.ts';
import { UsageError } from '../../../core/errors.ts';
import type { Failure } from '../../../core/outcome.ts';
import type { Exit, Invocation, Reducer, TurnRequest, TurnSite } from '../../process/turn.ts';
import { digest } from '../../store/digest.ts';
import type { Environment } from '../../store/environment.ts';
import type { Adapter, Readiness } from './adapter.ts';
import { isInstalled, notReady, ready } from './program.ts';
import { keepHeadAndTail } from './stream/head-and-tail.ts';
import { describeExit } from './stream/outcome.ts';
import { classifyWording, detailOf } from './wording/classify.ts';

/** Any program: the prompt on stdin, the answer on stdout. */
export const command: Adapter = {
  name: COMMAND_HARNESS,
  efforts: ['low', 'medium', 'high'],
  hasGoal: false,
  canResume: false,
  countsTokens: false,
  skillFolders: null,
  account: (entry) => `command-${digest(JSON.stringify(commandLine(entry)), 8)}`,
  // Which variables a program logs in with cannot be known.
  loginVariables: ({ env }) => ({ folder: null, keys: [], routes: Object.keys(env), overriding: [] }),
  probe,
  inspect: async () => ({ problem: null, notes: [] }),
  saveSettings: null,
  invoke,
  reducer,
  interactive: () => null,
};

const NO_COMMAND = 'The command harness needs a program. Name one in the config: command: [./my-agent, --flag]';
const KEPT_AT_EACH_END = 256 * 1024;
const TAIL_LINES = 8;
const TAIL_CHARACTERS = 2000;

function commandLine(entry: ChainEntry): string[] {
  return entry.command?.length ? [...entry.command, ...entry.args] : [];
}

async function probe(entry: ChainEntry, env: Environment): Promise<Readiness> {
  const [file] = commandLine(entry);
  if (!file) return notReady('missing', null, NO_COMMAND);
  // A relative path is resolved against the turn's working directory, which is in `PWD` if it differs from ours.
  const fromCheckout = file.includes('/') && env.PWD && !file.startsWith('/') && isInstalled(`${env.PWD}/${file}`, env);
  if (!fromCheckout && !isInstalled(file, env)) {
    return notReady('missing', null, `"${file}" was not found or is not executable. Check "command" in the config.`);
  }
  return ready(null, null, { usage: false, cost: false });
}

async function invoke({ entry, prompt }: TurnRequest, site: TurnSite): Promise<Invocation> {
  const [file, ...args] = commandLine(entry);
  if (!file) throw new UsageError(NO_COMMAND);
  const { OUROBOROS_MODEL: _model, OUROBOROS_EFFORT: _effort, ...env } = site.env;
  if (entry.model) env.OUROBOROS_MODEL = entry.model;
  if (entry.effort) env.OUROBOROS_EFFORT = entry.effort;
  return { file, args, env, stdin: prompt };
}

function reducer(_request: TurnRequest, site: TurnSite): Reducer {
  const output = { stdout: keepHeadAndTail(KEPT_AT_EACH_END), stderr: keepHeadAndTail(TAIL_CHARACTERS) };
  const unmetered = { session: null, outputTokens: 0, usage: [] };
  return {
    push: (stream, line) => output[stream].add(line),
    progress: () => ({ ...unmetered, toolRunning: false, answered: false, mustEnd: false, tools: [] }),
    finish(exit) {
      const text = output.stdout.text();
      const facts = { ...unmetered, text, sessionOutputTokens: null, requests: 0, costUsd: null };
      if (exit.code === 0) return { ...facts, kind: 'ok' };
      return { ...facts, ...failure([output.stderr.text(), text].map(tailOf), exit, site.env.TZ) };
    },
  };
}

function failure(tails: string[], exit: Exit, tz: string | undefined): Failure {
  // The last output of a killed program is not an error message.
  const readings = exit.signal ? [] : tails.map((tail) => classifyWording(tail, { now: exit.at, tz }));
  const known = readings.find(({ kind }) => kind !== 'error');
  const lastOutput = tails.find(Boolean)?.slice(-500);
  const detail = detailOf(`The command ${describeExit(exit)}${lastOutput ? `: ${lastOutput}` : '.'}`);
  return known ?? { kind: 'error', cause: 'other', detail };
}

function tailOf(text: string): string {
  return text.slice(-TAIL_CHARACTERS).split('\n').slice(-TAIL_LINES).join('\n');
}
