import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fakeClaude } from '../../support/fake-claude/install.ts';
import { night } from '../../support/night.ts';
import { writeFiles } from '../../support/scratch.ts';

export const TASK = 'Make the parser faster.\n';

/** A plain folder, with no git, charter or config unless they are asked for, and a scripted Claude Code on `PATH`. */
export function workspace(script, { git = false, config = null, ...options } = {}) {
  const claude = fakeClaude(script);
  const place = night({ charter: null, config, env: claude.env, ...options });
  if (!git) rmSync(join(place.root, '.git'), { recursive: true });
  const line = (flow, flags) => ['exec', '-f', flow, ...(flags.includes('-a') ? [] : ['-a', 'claude']), ...flags, TASK];
  return {
    ...place,
    claude,
    write: (path, content) => writeFiles(place.root, { [path]: content }),
    /** Runs a loop in the foreground to its end, and gives what it printed. */
    exec: (flow, ...flags) => place.ouroboros(...line(flow, flags)),
    /** Starts one, and gives its process. */
    start: (flow, ...flags) => place.attempt(line(flow, flags)),
    rounds: () => claude.calls().map(({ n }) => n),
  };
}
