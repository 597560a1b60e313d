import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { credentialsIn } from '../../core/redact.ts';
import { savedEnvironment } from '../store/environment.ts';
import { homeFolder } from '../store/home.ts';
import { type Launch, runPath } from '../store/launch.ts';
import type { Checkout } from './git/checkout.ts';

/** The launch, as git needs to know it. */
export function checkoutOf({ runId, id, run, dir, branch, charterPath, config }: Launch): Checkout {
  if (branch === null) throw new Error('This run does not use git.');
  return {
    dir,
    run,
    branch,
    launch: id,
    stateDir: runPath(runId, 'git'),
    charterPath: charterPath ?? CONFIG_FILE,
    protect: config.protect,
    bookkeeping: config.loop.bookkeeping,
    credentials: credentialsIn(savedEnvironment(runId)),
  };
}

/** A real path, as git reports it and as locks are keyed. */
export function worktreePath(runId: string): string {
  return join(realpathSync(homeFolder('worktrees')), runId);
}
