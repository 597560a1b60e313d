import { existsSync, utimesSync } from 'node:fs';
import { ROLES } from '../../../core/chain.ts';
import type { ChainEntry } from '../../../core/chain-schema.ts';
import type { RunView } from '../../../core/journal/view.ts';
import { hostsOfUrl } from '../../../core/sandbox/hosts.ts';
import { environmentOf } from '../../store/entry-environment.ts';
import { type Environment, savedWithEntryValues } from '../../store/environment.ts';
import { readView } from '../../store/journal.ts';
import { type Launch, runPath } from '../../store/launch.ts';
import type { SandboxRequest } from './plan.ts';

/** The run's caches and its harnesses' sessions. `clean` removes it. */
export function sandboxFolder(runId: string, ...parts: string[]): string {
  return runPath(runId, 'sandbox', ...parts);
}

/** For a use after the run has stopped. The retention counts from the latest. */
export function markSandboxUsed(runId: string): void {
  if (existsSync(sandboxFolder(runId))) utimesSync(sandboxFolder(runId), new Date(), new Date());
}

/** How a command of this launch is confined. */
export function sandboxRequestOf({ runId, dir, origin, config, chains }: Launch, env: Environment): SandboxRequest {
  const temporal = temporalEndpoints(readView(runId), env);
  const shell = savedWithEntryValues(runId);
  const accounts = [shell, ...ROLES.flatMap((role) => chains[role]).map((entry) => environmentOf(entry, shell))];
  return {
    accounts,
    dir,
    origin,
    sandbox: config.sandbox,
    env,
    access: 'write',
    caches: sandboxFolder(runId, 'caches'),
    temporal,
  };
}

/** The same for one entry of a chain, whose own variables are let in. */
export function entrySandboxRequest(launch: Launch, entry: ChainEntry, env: Environment): SandboxRequest {
  const usual = sandboxRequestOf(launch, env);
  return { ...usual, sandbox: { ...usual.sandbox, env: [...usual.sandbox.env, ...Object.keys(entry.env)] } };
}

export function temporalEndpoints(view: RunView | null, env: Environment): string[] {
  const metrics = [env.OUROBOROS_METRICS_ADDRESS, process.env.OUROBOROS_METRICS_ADDRESS].flatMap((each) => each || []);
  return [
    ...(view ? [view.temporal.address, ...hostsOfUrl(view.temporal.uiUrl)] : []),
    ...metrics.map((address) => address.replace(/^0\.0\.0\.0/, 'localhost')),
  ];
}
