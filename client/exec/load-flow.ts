import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { requireSandbox } from '../../activities/launch/check-sandbox.ts';
import { describeFailure, runnerOutputOf, runnerTurn, shownPath } from '../../activities/process/flow/run-flow.ts';
import { isWithin, type SandboxPolicy } from '../../activities/process/sandbox/policy.ts';
import { startTurn, watchTurn } from '../../activities/process/start-turn.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import { homePath } from '../../activities/store/home.ts';
import { realPath } from '../../activities/workspace/sandbox/paths.ts';
import { planSandbox } from '../../activities/workspace/sandbox/plan.ts';
import { temporalEndpoints } from '../../activities/workspace/sandbox/request.ts';
import type { Config } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import type { FlowDescription, FlowFailure, FlowSource, RunnerOutput } from '../../core/flows/user/protocol.ts';
import { findFlowFile, placeOf, readFlowSource } from './flow-source.ts';

/** A user's flow that loads, and has the right shape. */
export interface LoadedFlow extends Omit<FlowDescription, 'kind'> {
  /** The file's name. Its extension keeps it apart from the built-in flows. */
  name: string;
  /** The name of its run, unless one is given. */
  run: string;
  source: FlowSource;
}

export interface FlowSite {
  /** Where the command was typed, the root of its repository, and where the loop works. */
  here: string;
  root: string;
  dir: string;
  config: Config;
}

/** `reserved` are the names that a setting cannot have. Throws `UsageError`, with the file and the line. */
export async function loadFlow(typed: string, site: FlowSite, reserved: string[]): Promise<LoadedFlow> {
  const file = findFlowFile(typed, [site.here, site.root]);
  const source = readFlowSource(file, site.here);
  const refusal = (failure: FlowFailure): UsageError =>
    new UsageError(describeFailure({ ...failure, at: failure.at ?? placeOf(failure, source) }, source, site.here));

  const output = await tryLoading(source, site);
  if (output.kind !== 'loaded') {
    // A sandbox that cannot be had is not the file's fault.
    await requireSandbox(site.config, site.dir, ownEnvironment());
    throw refusal(output.kind === 'failed' ? output : { kind: 'failed', problem: 'the file did not load.' });
  }
  const key = Object.keys(output.settings).find((name) => reserved.includes(name));
  if (key)
    throw refusal({ kind: 'failed', key, problem: `settings.${key}: exec has that name already. Choose another.` });
  const run =
    parse(file)
      .name.match(/[\p{L}\p{N}_]+(-[\p{L}\p{N}_]+)*/gu)
      ?.join('-') ?? 'flow';
  return { ...output, name: basename(file), run, source };
}

/** Loading runs the file's code, so it happens as a round does: under a supervisor, and in the sandbox if there is one. */
async function tryLoading(source: FlowSource, { here, dir, config }: FlowSite): Promise<RunnerOutput> {
  const env = ownEnvironment();
  const scratch = realPath(mkdtempSync(join(tmpdir(), 'ouroboros-flow-')));
  const leftovers = [scratch];
  try {
    const caches = join(scratch, 'caches');
    const request = { dir, sandbox: config.sandbox, env, caches, temporal: temporalEndpoints(null, env) };
    const policy = config.sandbox.enabled ? (await planSandbox({ ...request, access: 'read' })).policy : null;
    if (policy) leftovers.push(policy.temp);
    if (policy) refuseHiddenImports(source, policy, here);

    const turn = runnerTurn({ source, round: null });
    const folder = join(scratch, 'turn');
    await startTurn(folder, {
      ...{ ...turn, cwd: dir, env, memoryMax: config.memory_max },
      request: { ...turn.request, billing: 'auto', allowOverage: false },
      sandbox: policy ? { ...policy, harnessHome: join(scratch, 'home') } : undefined,
    });
    const state = await watchTurn(folder, new AbortController().signal);
    return state.kind === 'finished' ? runnerOutputOf(state.result) : { kind: 'failed', problem: 'it was killed.' };
  } finally {
    for (const path of leftovers) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The copy is made outside the sandbox, so an import could otherwise carry a hidden file into it. */
function refuseHiddenImports({ entry, files }: FlowSource, { hide, read }: SandboxPolicy, here: string): void {
  const shown = [...read, realPath(homePath('flows'))];
  const isHidden = (path: string): boolean =>
    hide.some(
      (folder) => isWithin(path, folder) && !shown.some((open) => isWithin(path, open) && isWithin(open, folder)),
    );
  const hidden = Object.keys(files).find((url) => isHidden(realPath(fileURLToPath(url))));
  if (hidden === undefined) return;
  throw new UsageError(
    `${shownPath(entry, here)}: the flow needs ${shownPath(hidden, here)}, which the sandbox hides. Move it, or list it in sandbox.read.`,
  );
}
