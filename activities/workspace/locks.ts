import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../store/digest.ts';
import { hasEnvironment } from '../store/environment.ts';
import { listFolder, readJson, writeOnce } from '../store/files.ts';
import { homeFolder } from '../store/home.ts';
import { readView } from '../store/journal.ts';
import { type Launch, readLaunch } from '../store/launch.ts';
import { identify, isRunning, type ProcessIdentity } from '../store/process-identity.ts';

type Claimant = Pick<Launch, 'runId' | 'id' | 'run' | 'dir'>;

interface Claim extends Claimant {
  /** The command that is launching it, which holds the lock until the launch is in the journal. */
  launcher: ProcessIdentity | null;
}

/**
 * Admits one live launch to a checkout, and one to a run. Gives the name of the run in the way, or `null` on success.
 * A lock is never released: it lapses when its launch has stopped or moved.
 */
export function lock({ runId, id, run, dir }: Claimant): string | null {
  const claim = { runId, id, run, dir, launcher: identify(process.pid) };
  const holds = (other: Claim): boolean =>
    (readLaunch(other.runId)?.id === other.id ? readLaunch(other.runId)?.dir : other.dir) === dir;
  return take(checkoutFolder(dir), claim, holds) ?? take(homeFolder('locks', runId), claim, () => true);
}

/** The folder for what is known of a checkout, whichever run is in it. */
export function checkoutFolder(dir: string): string {
  return homeFolder('locks', digest(dir, 16));
}

/** Claims are numbered, and only one process can create the next number, so taking over a lapsed lock has no race. */
function take(folder: string, claim: Claim, holds: (other: Claim) => boolean): string | null {
  for (;;) {
    const last = Math.max(
      0,
      ...listFolder(folder)
        .filter((name) => /^\d+$/.test(name))
        .map(Number),
    );
    const other = readJson<Claim>(join(folder, String(last)));
    if (other && other.id !== claim.id && isLive(other) && holds(other)) return other.run;
    if (writeOnce(join(folder, String(last + 1)), JSON.stringify(claim))) {
      rmSync(join(folder, String(last - 10)), { force: true });
      return null;
    }
  }
}

function isLive({ runId, id, launcher }: Claim): boolean {
  const view = readView(runId);
  if (view?.launch === id) return !view.stopped && hasEnvironment(runId);
  return launcher !== null && isRunning(launcher);
}
