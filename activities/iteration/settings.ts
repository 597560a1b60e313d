import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { textOrNull } from '../../core/fields.ts';
import { budgetOf } from '../../core/flows/settings.ts';
import type { Settings } from '../../core/journal/events.ts';
import type { Policy } from '../../core/run/policy.ts';
import { adapterFor, agentOf } from '../agents/harness/registry.ts';
import { readText, writeWhole } from '../store/files.ts';
import { note } from '../store/journal.ts';
import { amendLaunch, type Launch, type LaunchSettings, launchSettingsSchema, runPath } from '../store/launch.ts';
import { readStored, writeStored } from '../store/stored-file.ts';

const stagedSchema = z.object({
  settings: launchSettingsSchema,
  /** The config file that they came from, to be committed on the run's branch. */
  text: textOrNull,
});
type Staged = z.infer<typeof stagedSchema>;

export function policyOf({ config, chains, deadline, flowSettings }: LaunchSettings): Policy {
  const { after: _after, until: _until, ...stops } = config.stop;
  const { bookkeeping: _bookkeeping, ...loop } = config.loop;
  const { metric } = config;
  return {
    chains: {
      actor: chains.actor.map(agentOf),
      critic: chains.critic.map(agentOf),
      scribe: chains.scribe.map(agentOf),
    },
    efforts: chains.actor[0] ? adapterFor(chains.actor[0].harness).efforts : [],
    stops: { ...stops, deadline, budget: budgetOf(flowSettings) ?? undefined },
    limits: config.limits,
    loop,
    metric: metric && { goal: metric.goal, margin: metric.margin, require_gain: metric.require_gain },
    idleInterval: config.idle_interval,
    revertOnReject: config.git.revert_on_reject,
    ciWait: config.git.pull_request ? config.git.ci_wait : null,
  };
}

export function shownSettings(settings: LaunchSettings): Settings {
  const { chains, stops, metric } = policyOf(settings);
  const { enabled, network, write } = settings.config.sandbox;
  const keepsPullRequest = settings.config.git.pull_request || undefined;
  return {
    chains,
    stops,
    metricGoal: metric?.goal ?? null,
    sandbox: enabled ? { network, write } : null,
    keepsPullRequest,
  };
}

/** Stores new settings on the host's disk, under the id of the signal that announces them. */
export function stageSettings(launch: Launch, id: string, staged: Staged): void {
  writeStored(stagedPath(launch, id), staged);
}

/** `false` when nothing is staged under that id, as for a signal that did not come from this machine. */
export function adoptSettings(launch: Launch, id: string): boolean {
  const staged = readStored(stagedPath(launch, id), stagedSchema);
  if (!staged) return false;
  if (staged.text !== null) writeWhole(filePath(launch), staged.text, { durable: true });
  amendLaunch(launch, staged.settings);
  note(launch, { type: 'settings', ...shownSettings(launch) });
  return true;
}

/** Writes an applied config into the checkout, where a mid-turn edit was reverted. */
export function writeAppliedConfig(launch: Launch): boolean {
  const text = readText(filePath(launch));
  if (text === null) return false;
  writeWhole(join(launch.dir, CONFIG_FILE), text);
  rmSync(filePath(launch));
  return true;
}

/** Whether the checkout's config file is behind the one that was last applied. */
export function hasUnwrittenConfig(launch: Launch): boolean {
  return existsSync(filePath(launch));
}

function stagedPath({ runId, id: launch }: Launch, id: string): string {
  return runPath(runId, 'applied', launch, `${id}.json`);
}

function filePath({ runId, id }: Launch): string {
  return runPath(runId, 'applied', id, 'config.yml');
}
