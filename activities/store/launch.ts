import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { taskOfSchema, taskSourceSchema } from '../../core/backlog/state.ts';
import { agentSchema, chainEntrySchema, perRole } from '../../core/chain-schema.ts';
import { storedConfigSchema } from '../../core/config/stored.ts';
import { flagOrFalse, listOf, textOrNull } from '../../core/fields.ts';
import { deadlineSchema } from '../../core/run/policy.ts';
import { homePath } from './home.ts';
import { ifWritable, readOrCreate, removeWithCopies } from './repair.ts';
import { readStored, writeStored } from './stored-file.ts';

/** What `config apply` may replace while a run is live. */
export const launchSettingsSchema = z.object({
  config: storedConfigSchema,
  /** A role that the rules play has an empty chain. */
  chains: perRole(listOf(chainEntrySchema)),
  deadline: deadlineSchema,
  /** The config as its file had it, before any flag. `config apply` adopts only what has changed since. */
  fileConfig: storedConfigSchema,
  /** When `config apply` last replaced these. */
  appliedAt: z.optional(z.number()),
  /** Only a one-agent loop has them. */
  flowSettings: z.optional(
    z.object({ written: z.record(z.string(), z.string()), command: chainEntrySchema.shape.command }),
  ),
});
export type LaunchSettings = z.infer<typeof launchSettingsSchema>;

export const goalSourceSchema = z.object({ file: textOrNull, folder: z.string() });

/** A pool worker's record of a run it has leased. */
const leaseSchema = z.object({
  /** The launch that the user made. The worker's own launch is named after it and the epoch. */
  launch: z.string(),
  epoch: z.number(),
  repo: z.string(),
  since: z.number(),
  steerable: z.boolean(),
});

/** A run's latest launch, frozen in its folder. A worker takes paths and commands from here, never from a payload. */
const launchSchema = z.extend(launchSettingsSchema, {
  /** Names the run's folder. */
  runId: z.string(),
  id: z.string(),
  run: z.string(),
  flow: z.string(),
  startedAt: z.number(),
  /** The only workflow that the folder serves, and the cluster it is on: an address, or `null` for the embedded one. */
  workflowId: z.string(),
  cluster: textOrNull,
  /** The checkout that the user launched from, and the one that the agents work in. They differ in a worktree. */
  origin: z.string(),
  dir: z.string(),
  /** `null` for a flow that does not commit. */
  branch: z.nullable(z.string()),
  /** From the root of the checkout. `null` for a flow that has no charter. */
  charterPath: textOrNull,
  /** `worktree.setup` has yet to run in `dir`. */
  setupDue: flagOrFalse,
  /** The goal that was typed in place of a charter, or a one-agent flow's task. */
  goal: textOrNull,
  /** See `Goal`. */
  goalSource: z.optional(goalSourceSchema),
  /** The files of `--charter` and `--config`: from the root of the checkout, or absolute. */
  charterFile: z.optional(z.string()),
  configFile: z.optional(z.string()),
  /** Only a user's flow has them: each `-a`, as it was typed. */
  flowAgents: z.optional(z.array(z.string())),
  /** Agents that were logged out at the launch. They start blocked, and are tried again later. */
  loggedOut: listOf(agentSchema),
  /** The public key that signs steering and charters. `null` when the run is shared, and takes them from anyone. */
  ownerKey: z.nullable(z.string()),
  /** When a schedule's launch was due, and the branch that it starts from in place of the checkout's HEAD. */
  scheduled: z.optional(z.object({ due: z.number(), base: z.string() })),
  /** Only on a pool's worker, where each lease is a launch of its own. */
  lease: z.optional(leaseSchema),
  /** Only a backlog has it. Steering from before `steeringSince` was for an earlier launch. */
  backlog: z.optional(z.object({ source: taskSourceSchema, steeringSince: z.number() })),
  /** Only a task's run has it. `launch` and `from` are the backlog's launch and branch; `digest` is of the task's text. */
  task: z.optional(z.extend(taskOfSchema, { launch: z.string(), from: z.string(), digest: z.string() })),
});
export type Launch = z.infer<typeof launchSchema>;
export type LeasedLaunch = Launch & { lease: z.infer<typeof leaseSchema> };

export function runPath(runId: string, ...parts: string[]): string {
  return homePath('runs', runId, ...parts);
}

export function turnFolder({ runId }: Pick<Launch, 'runId'>, turnId: string): string {
  return join(runPath(runId, 'turns'), turnId);
}

export function readLaunch(runId: string): Launch | null {
  return readStored(runPath(runId, 'launch.json'), launchSchema, () => {
    // Nothing could close the run any more. This frees its checkout, and keeps no secret behind.
    ifWritable(() => removeWithCopies(runPath(runId, 'environment.json')));
    const effect = `The run ${runId} cannot go on or be shown without it. Its branch is kept, and the command that started it continues it.`;
    return { text: null, effect };
  });
}

export function writeLaunch(launch: Launch): void {
  writeStored(runPath(launch.runId, 'launch.json'), launch);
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
  return readOrCreate(runPath(runId, 'executions', id), /^[\w-]{36}$/, () => execution) === execution;
}

/** Whether the launch's workflow is known to have been started. */
export function hasExecution({ runId, id }: Pick<Launch, 'runId' | 'id'>): boolean {
  return existsSync(runPath(runId, 'executions', id));
}

/** The run that has the copy of the harnesses' settings. A task uses its backlog's, which no task's work has changed. */
export function settingsOwner({ runId, task }: Launch): string {
  return task?.runId ?? runId;
}

export function isLeased(launch: Launch | null): launch is LeasedLaunch {
  return launch?.lease !== undefined;
}
