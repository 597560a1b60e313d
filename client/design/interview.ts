import { delimiter } from 'node:path';
import { execa } from 'execa';
import { adapterFor, DETECTED_HARNESSES, parseAgent } from '../../activities/agents/harness/registry.ts';
import { probeDetected, proberFor } from '../../activities/agents/resolve-chains.ts';
import { flagValue } from '../../activities/launch/flags.ts';
import { commandFolder } from '../../activities/store/command-shim.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import type { Config } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import interview from './interview.md';

/** The harness that was named, or else the actor's, or else the first that is logged in. */
export async function chooseInterviewer(named: string | undefined, config: Config): Promise<string | null> {
  const probe = proberFor(ownEnvironment(), config.limits.billing);
  const adapter = flagValue('--harness', named, adapterFor);
  if (!adapter) {
    const ready = (await probeDetected(probe))
      .filter(({ state }) => state === 'ready')
      .map(({ entry }) => entry.harness);
    return ready.find((harness) => harness === config.roles.actor.harness) ?? ready[0] ?? null;
  }
  if (!adapter.interactive(interview)) {
    throw new UsageError(
      `--harness: "${named}" cannot hold an interview. Choose one of: ${DETECTED_HARNESSES.join(', ')}.`,
    );
  }
  const { problem } = await probe(parseAgent(adapter.name));
  if (problem) throw new UsageError(`${problem} Or do without an agent: ouroboros design --plain`);
  return adapter.name;
}

/** Hands the terminal to the harness, and resolves when the user leaves it. */
export async function runInterview(harness: string, root: string, charterPath: string): Promise<void> {
  const ending = `In this repository the charter is \`${charterPath}\`. I leave this session before I start the run. Begin with step 1.`;
  const command = adapterFor(harness).interactive(`${interview}\n${ending}`);
  if (!command) throw new Error(`${harness} cannot hold an interview.`);
  // Under npx, or from a clone, `ouroboros` is not on the user's own PATH.
  const env = { PWD: root, PATH: [commandFolder(), process.env.PATH].join(delimiter) };
  // Ctrl-C reaches this process too, and is the harness's to handle.
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  try {
    const result = await execa(command.file, command.args, { cwd: root, env, stdio: 'inherit', reject: false });
    // It may end in any way, but it must have started.
    if (result.code) throw result;
  } finally {
    process.off('SIGINT', ignore);
  }
}
