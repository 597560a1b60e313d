import { join } from 'node:path';
import type { Agent, ChainEntry, Role } from '../../core/chain.ts';
import type { Config } from '../../core/config/schema.ts';
import type { FlowSettings } from '../../core/flows/settings.ts';
import type { Lease } from '../../core/pool/lease.ts';
import type { Stops } from '../../core/run/policy.ts';
import { readJson, readText, writeJson, writeOnce } from './files.ts';
import { homePath } from './home.ts';

/** What `config apply` may replace while a run is live. */
export interface LaunchSettings {
  config: Config;
  /** A role that the rules play has an empty chain. */
  chains: Record<Role, ChainEntry[]>;
  deadline: Stops['deadline'];
  /** The config as its file had it, before any flag. `config apply` adopts only what has changed since. */
  fileConfig: Config;
  /** When `config apply` last replaced these. */
  appliedAt?: number;
  /** Only a one-agent loop has them. */
  flowSettings?: FlowSettings;
}

/** A run's latest launch, frozen in its folder. A worker takes paths and commands from here, never from a payload. */
export interface Launch extends LaunchSettings {
  version: 1;
  /** Names the run's folder. */
  runId: string;
  id: string;
  run: string;
  flow: string;
  startedAt: number;
  /** The only workflow that the folder serves, and the cluster it is on: an address, or `null` for the embedded one. */
  workflowId: string;
  cluster: string | null;
  /** The checkout that the user launched from, and the one that the agents work in. They differ in a worktree. */
  origin: string;
  dir: string;
  /** `null` for a flow that does not commit. */
  branch: string | null;
  /** From the root of the checkout. `null` for a flow that has no charter. */
  charterPath: string | null;
  /** `worktree.setup` has yet to run in `dir`. */
  setupDue: boolean;
  /** The goal that was typed in place of a charter, or a one-agent flow's task. */
  goal: string | null;
  /** Agents that were logged out at the launch. They start blocked, and are tried again later. */
  loggedOut: Agent[];
  /** The public key that signs steering and charters. `null` when the run is shared, and takes them from anyone. */
  ownerKey: string | null;
  /** Only on a pool's worker, where each lease is a launch of its own. */
  lease?: Lease;
}

export function runPath(runId: string, ...parts: string[]): string {
  return homePath('runs', runId, ...parts);
}

export function turnFolder({ runId }: Pick<Launch, 'runId'>, turnId: string): string {
  return join(runPath(runId, 'turns'), turnId);
}

export function readLaunch(runId: string): Launch | null {
  return readJson<Launch>(runPath(runId, 'launch.json'));
}

export function writeLaunch(launch: Launch): void {
  writeJson(runPath(launch.runId, 'launch.json'), launch, { durable: true });
}

/** Changes the stored launch, which another step may have changed since this copy was read, and this copy with it. */
export function amendLaunch(launch: Launch, change: Partial<Launch>): void {
  writeLaunch(Object.assign(launch, readLaunch(launch.runId), change));
}

/**
 * Ties a launch to the first workflow execution that is named, and says whether it is this one. Anyone can terminate
 * a workflow, and start another with its id and its input.
 */
export function bindExecution({ runId, id }: Launch, execution: string): boolean {
  const file = runPath(runId, 'executions', id);
  if (readText(file) === null) writeOnce(file, execution, { durable: true });
  return readText(file) === execution;
}
