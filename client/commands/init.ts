import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { HARNESS_NAMES } from '../../activities/agents/harness/registry.ts';
import { probeDetected, proberFor } from '../../activities/agents/resolve-chains.ts';
import { sandboxProblem } from '../../activities/launch/check-sandbox.ts';
import { findSetupCommand, findTestCommand } from '../../activities/launch/detect-commands.ts';
import { findPlace, requireRoot } from '../../activities/launch/place.ts';
import { filesOnBranch } from '../../activities/launch/sources.ts';
import { insideRepository, readConfig } from '../../activities/launch/user-files.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import { writeOnce } from '../../activities/store/files.ts';
import { CHARTER_TEMPLATE } from '../../core/charter/template.ts';
import { configJsonSchema } from '../../core/config/json-schema.ts';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { renderConfig, TWO_TURN_SAVING } from '../../core/config/template.ts';
import { say, warn } from '../terminal/output.ts';

const SCHEMA_FILE = 'config.schema.json';

export async function init(): Promise<void> {
  const root = await requireRoot(process.cwd());
  const charterPath = insideRepository(root, readConfig(root).config.goal);
  const onBranch = await filesOnBranch(await findPlace(root));
  if (onBranch) {
    // New files here would replace those at the next launch.
    say(
      `Kept ${Object.keys(onBranch.files).join(' and ')}, which the run "${onBranch.run}" has on its branch ${onBranch.branch}.`,
    );
    return say('Next: "ouroboros run" continues that run, and "ouroboros design" revises its charter.');
  }
  if (existsSync(join(root, CONFIG_FILE))) say(`Kept ${CONFIG_FILE}`);
  else await writeConfig(root);
  const written = writeOnce(join(root, charterPath), CHARTER_TEMPLATE);
  say(`${written ? 'Wrote' : 'Kept'} ${charterPath}`);
  say(
    `Next: ${written ? `fill in ${charterPath}, or let "ouroboros design" interview you. Then: ` : ''}ouroboros run --for 8h`,
  );
}

/** Writes a config for the harnesses that are logged in and the repository's own commands, and the schema beside it. `twoTurns` is the user's answer, if they were asked. */
export async function writeConfig(root: string, twoTurns?: boolean): Promise<void> {
  const [detected, noSandbox] = await Promise.all([
    probeDetected(proberFor(ownEnvironment(), 'auto')),
    process.platform === 'linux'
      ? sandboxProblem(ownEnvironment())
      : 'On macOS it is untried, and tests cannot start servers in it.',
  ]);
  const harnesses = detected.filter(({ state }) => state === 'ready').map(({ entry }) => entry.harness);
  const testCommand = findTestCommand(root);
  // Beside the config, so that the path is valid in every clone.
  writeOnce(join(root, '.ouroboros', SCHEMA_FILE), `${JSON.stringify(configJsonSchema(HARNESS_NAMES))}\n`);
  writeOnce(
    join(root, CONFIG_FILE),
    renderConfig({
      harnesses,
      testCommand,
      worktreeSetup: findSetupCommand(root),
      schemaPath: `./${SCHEMA_FILE}`,
      twoTurns,
      sandbox: noSandbox === null,
    }),
  );
  const found = [
    harnesses.length > 0 && `agents: ${harnesses.join(', ')}`,
    testCommand && `check: ${testCommand}`,
  ].filter(Boolean);
  say(`Wrote ${CONFIG_FILE}${found.length > 0 ? ` (${found.join('; ')})` : ''}`);
  say(
    noSandbox
      ? `The sandbox is off. ${noSandbox}`
      : 'The sandbox is on: agents can write only in the checkout, and get none of your credentials.',
  );
  if (twoTurns === undefined) say(`${TWO_TURN_SAVING} For that, uncomment "scribe: critic".`);
  if (harnesses.length === 0)
    warn(
      `No agent is ready. Before a run, fix one of these:${detected.map(({ problem }) => `\n  ${problem}`).join('')}`,
    );
}
