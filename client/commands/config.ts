import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { HARNESS_NAMES } from '../../activities/agents/harness/registry.ts';
import { proberFor, resolveChains } from '../../activities/agents/resolve-chains.ts';
import { saveHarnessSettings } from '../../activities/agents/save-settings.ts';
import { hasUnwrittenConfig, stageSettings } from '../../activities/iteration/settings.ts';
import { requireSandbox } from '../../activities/launch/check-sandbox.ts';
import { type StopFlags, withStopFlags } from '../../activities/launch/flags.ts';
import { inCheckout, protecting } from '../../activities/launch/named-files.ts';
import { MAX_CONFIG_BYTES } from '../../activities/launch/user-files.ts';
import { entryValues, sealChains, sealConfig } from '../../activities/store/entry-environment.ts';
import { extendEnvironment, savedWithEntryValues } from '../../activities/store/environment.ts';
import type { Launch } from '../../activities/store/launch.ts';
import { readUserText } from '../../activities/store/user-text.ts';
import { readOnBranch } from '../../activities/workspace/branch/open-branch.ts';
import { parseConfig } from '../../core/config/parse.ts';
import { CONFIG_FILE, type Config } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { isMap } from '../../core/is-map.ts';
import { deadlineOf } from '../../core/run/deadline.ts';
import { commandLine } from '../../core/shell.ts';
import { formatSpan } from '../../core/text.ts';
import { describeSettings } from '../launch/announce.ts';
import { sendControl } from '../runs/control.ts';
import { findRun } from '../runs/find.ts';
import { refuseOneAgentLoop, refuseStopped } from '../runs/guard.ts';
import { say, warn } from '../terminal/output.ts';

/** Applies the config file's changes, and any stop given as a flag. */
export async function applyConfig(file: string | undefined, options: StopFlags & { run?: string }): Promise<void> {
  const run = await findRun(options.run);
  const { launch } = run;
  const { view } = await run.read();
  if (!launch)
    throw new UsageError(
      "A config can contain commands, so it can be applied only on the run's own machine. Apply it there.",
    );
  refuseStopped(view);
  refuseOneAgentLoop(view);

  const { run: _run, ...stopFlags } = options;
  // With stop flags, ignore an edit made during this turn: it may be the agent's.
  const untrustedSince = Object.keys(stopFlags).length > 0 ? view.turn?.startedAt : undefined;
  const { fileConfig, text } = await readChanged(launch, file, untrustedSince);
  const config = protecting(
    keepingIdentity(withNewStops(withChanges(launch.config, launch.fileConfig, fileConfig), stopFlags), launch.config),
    inCheckout([launch.goalSource?.file, launch.charterFile, launch.configFile]),
  );
  const changed = changedKeys(launch.config, sealConfig(config));
  if (changed.length === 0) {
    return say(
      `Nothing has changed. An edit to ${launch.configFile ?? CONFIG_FILE} is put back when the turn in flight ends: apply it at once, or apply a copy.`,
    );
  }
  const sameEnd = config.stop.after === launch.config.stop.after && config.stop.until === launch.config.stop.until;
  const deadline = sameEnd ? launch.deadline : deadlineOf(config.stop, launch.startedAt, Date.now());
  const shell = { ...savedWithEntryValues(launch.runId), PWD: launch.dir };
  const resolved = await resolveChains(config, proberFor(shell, config.limits.billing));
  for (const note of [...resolved.notes, ...(await requireSandbox(config, launch.dir, shell))]) warn(note);

  extendEnvironment(launch.runId, entryValues(resolved.chains, shell));
  await saveHarnessSettings({ ...launch, chains: resolved.chains });

  const id = randomUUID();
  const sealed = {
    config: sealConfig(config),
    fileConfig: sealConfig(fileConfig),
    chains: sealChains(resolved.chains),
  };
  const settings = { ...sealed, deadline, appliedAt: Date.now() };
  // The branch's own config is not the one that a flag named.
  stageSettings(launch, id, { settings, text: launch.configFile ? null : text });
  await sendControl(run, { kind: 'config' }, id);
  say(`Changed ${changed.join(', ')}. "${view.run}" now has these settings:`);
  describeSettings({ ...launch, ...settings }, resolved);
  if (!sameEnd && deadline && deadline.at <= settings.appliedAt) {
    const since = formatSpan(settings.appliedAt - launch.startedAt);
    warn(`That time has passed: it counts from the launch, ${since} ago. To go on, apply a later one with --until.`);
  }
}

/** `--for` or `--until` replaces both old limits, or the earlier one would still end the run. */
function withNewStops(config: Config, flags: StopFlags): Config {
  const isMoved = flags.for !== undefined || flags.until !== undefined;
  return withStopFlags(isMoved ? { ...config, stop: { ...config.stop, after: null, until: null } } : config, flags);
}

/** With a worktree there are two copies of the usual file. Reads the one that was edited. */
async function readChanged(
  launch: Launch,
  file: string | undefined,
  untrustedSince = Infinity,
): Promise<{ fileConfig: Config; text: string | null }> {
  const own = launch.configFile ?? CONFIG_FILE;
  const roots = launch.configFile ? [launch.origin] : [launch.origin, launch.dir];
  const usual = roots.map((root) => resolve(root, own)).filter((path) => existsSync(path));
  for (const path of file === undefined ? usual : [file]) {
    const label = file ?? own;
    const text = readUserText(path, { label, maxBytes: MAX_CONFIG_BYTES });
    if (file === undefined && (await isStaleCopy(launch, path, text))) continue;
    if (file === undefined && path === resolve(launch.dir, own) && statSync(path).mtimeMs >= untrustedSince) {
      warn(
        `${own} was written during this turn, perhaps by the agent, so only the flags are applied. If the edit is yours: ${commandLine('ouroboros', 'config', 'apply', path, '--run', launch.run)}`,
      );
      continue;
    }
    const { config, notes } = parseConfig(text, { file: label, harnesses: HARNESS_NAMES });
    if (isDeepStrictEqual(sealConfig(config), launch.fileConfig)) continue;
    for (const note of notes) warn(note);
    return { fileConfig: config, text };
  }
  return { fileConfig: launch.fileConfig, text: null };
}

/** A copy older than the last `config apply` also differs, and applying it would undo that change. */
async function isStaleCopy(launch: Launch, path: string, text: string): Promise<boolean> {
  const { dir, branch, appliedAt = 0 } = launch;
  if (launch.configFile || path !== join(dir, CONFIG_FILE)) return statSync(path).mtimeMs < appliedAt;
  return hasUnwrittenConfig(launch) && branch !== null && text === (await readOnBranch(dir, branch, CONFIG_FILE));
}

function keepingIdentity(config: Config, { run, goal, git }: Config): Config {
  if (config.run !== run || config.goal !== goal || config.git.branch !== git.branch) {
    warn(
      '"run", "goal" and "git.branch" cannot change while a run is live. They take effect at the next "ouroboros run".',
    );
  }
  return { ...config, run, goal, git: { ...config.git, branch: git.branch } };
}

/** Applies to `current` what changed between two versions of its file. Other values set by flags stay. */
function withChanges(current: Config, before: Config, after: Config): Config {
  return merge(current, before, after) as Config;
}

/** The keys whose values differ, such as `stop.after`. */
function changedKeys(before: unknown, after: unknown, path: string[] = []): string[] {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  if (!isMap(before) || !isMap(after)) return [path.join('.')];
  return Object.keys({ ...before, ...after }).flatMap((key) => changedKeys(before[key], after[key], [...path, key]));
}

function merge(current: unknown, before: unknown, after: unknown): unknown {
  if (JSON.stringify(before) === JSON.stringify(after)) return current;
  if (!isMap(current) || !isMap(before) || !isMap(after)) return after;
  return Object.fromEntries(Object.keys(after).map((key) => [key, merge(current[key], before[key], after[key])]));
}
