import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Outcome } from '../../../core/outcome.ts';
import { writeJson } from '../../store/files.ts';
import { TURN_MARKER } from '../process-table.ts';
import type { Invocation, Program, Reducer, TurnSite, TurnSpec } from '../turn.ts';
import { FILES } from '../turn-folder.ts';
import { openHarnessHome } from './harness-home.ts';
import type { TurnSandbox } from './policy.ts';
import { noteRefusedWrites, Tally, withRefusals } from './refusals.ts';

export function loadSandbox(): Promise<typeof import('./confine.ts')> {
  return import('./confine.ts');
}

/** Marks the processes inside the sandbox, as opposed to those that hold it up. */
export function insideMarker(marker: string): string {
  return `${marker}-inside`;
}

interface SandboxedTurn {
  invocation: Invocation;
  /** Also counts refusals, and leaves them in the turn's folder when it finishes. */
  reducer: Reducer;
}

/** Puts a turn that is ready to start into the sandbox. `markers` are the turn's own, last, and those around it. */
export async function sandboxTurn(
  { invocation, reducer }: SandboxedTurn,
  sandbox: TurnSandbox,
  { program, spec, site, markers }: { program: Program; spec: TurnSpec; site: TurnSite; markers: string[] },
): Promise<SandboxedTurn> {
  const { confine } = await loadSandbox();
  const needs = await program.sandboxNeeds?.(spec.request, site, invocation.env);
  const home = needs && openHarnessHome(needs.home, sandbox.harnessHome);
  if (home) process.once('exit', home.close);
  const real = (paths: string[] = []): string[] => paths.filter(existsSync).map((path) => realpathSync(path));
  const own = real(needs && [needs.home.users, ...needs.read]);
  const policy = {
    ...sandbox,
    write: [...sandbox.write, ...real(needs && [sandbox.harnessHome])],
    readOnly: [...sandbox.readOnly, ...own],
    hide: [...sandbox.hide.filter((path) => !own.includes(path)), ...real(home?.hide)],
    read: [...sandbox.read, ...own, ...real([site.scratch])],
    network: [...sandbox.network, ...(needs?.hosts ?? [])],
    withheld: sandbox.withheld.filter((name) => !needs?.variables.includes(name)),
    env: { ...sandbox.env, ...(needs && { [needs.home.variable]: sandbox.harnessHome }) },
  };
  const env = { ...invocation.env, ...needs?.proxies };
  const tally = new Tally();
  const inside = {
    [TURN_MARKER]: [...markers, insideMarker(markers.at(-1) ?? '')].join(':'),
  };
  return {
    invocation: { ...invocation, ...(await confine({ ...invocation, env }, policy, tally, inside)) },
    reducer: {
      progress: () => reducer.progress(),
      push(stream, line) {
        noteRefusedWrites(line, site.cwd, policy, tally);
        reducer.push(stream, line);
      },
      finish(exit): Outcome {
        const outcome = reducer.finish(exit);
        if (home) process.off('exit', home.close);
        try {
          home?.close();
          if (tally.refusals.length > 0) writeJson(join(site.scratch, FILES.refusals), tally.refusals);
        } catch {
          // The disk is full, which must not cost the turn its result.
        }
        return withRefusals(outcome, tally, sandbox.network);
      },
    },
  };
}
