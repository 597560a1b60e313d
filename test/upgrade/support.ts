import { fakeClaude } from '../support/fake-claude/install.ts';
import { scratchHome } from '../support/host.ts';
import { night } from '../support/night.ts';

/** A home of its own, whose commands run `cli` until `install` names another build's. */
export function homeWith(cli, variables) {
  const home = scratchHome(variables);
  let installed = cli;
  return {
    ...home,
    ouroboros: (args, options) => home.ouroboros(args, { cli: installed, ...options }),
    install(next) {
      installed = next;
    },
  };
}

/** Starts a detached `exec` loop in a new repository. Its calls and gates are those of a scripted Claude Code. */
export async function startLoop(home, script, ...flags) {
  const claude = fakeClaude(script);
  const place = night({ home, charter: null, config: null, env: claude.env });
  await place.ouroboros('exec', '-f', 'stateful_ralph', '--detach', ...flags, 'Make the parser faster.');
  return { ...place, calls: claude.calls, reached: claude.reached, open: claude.open };
}
