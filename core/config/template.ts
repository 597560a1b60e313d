import { stringify } from 'yaml';
import { ROLES } from '../chain.ts';

export interface ConfigFacts {
  /** Those that are logged in, the preferred one first. */
  harnesses: readonly string[];
  testCommand: string | null;
  worktreeSetup: string | null;
  /** A path or URL of the JSON Schema. */
  schemaPath: string;
  /** Whether to turn on `scribe: critic`, which is otherwise only offered. */
  twoTurns?: boolean;
  /** Whether the sandbox works on this machine. */
  sandbox?: boolean;
}

export const TWO_TURN_SAVING =
  'The critic can write the memory too: two model turns an iteration, not three, and a fifth less prompt text.';

/** The commented config that `init` writes. */
export function renderConfig({
  harnesses,
  testCommand,
  worktreeSetup,
  schemaPath,
  twoTurns,
  sandbox,
}: ConfigFacts): string {
  return `# yaml-language-server: $schema=${schemaPath.replace(/[\r\n]/g, encodeURIComponent)}
# Every key is optional, and null switches a thing off. Durations: 90s, 45m, 1h30m, 2d. Fractions: 0.8 or 80%.

${roles(harnesses)}

# ${TWO_TURN_SAVING}
${twoTurns ? '' : '# '}scribe: critic

# Agents and checks can write only in the checkout, and cannot read your credentials or push.
sandbox:
  ${sandbox ? '' : '# '}enabled: true
  # env: [DATABASE_URL]              # secret variables that the tests need
  # network: [open, localhost:5432]  # a service on this machine must be listed

# Nothing ends a run but these, the flags of \`ouroboros run\`, and \`ouroboros stop\`.
stop:
  # after: 8h
  # until: "07:30"
  # max_usage: 80%       # of any usage window of a day or longer
  # on_done_accepted: 2  # accepted "done" verdicts in a row

# The loop runs these itself after each change, and rejects a change that breaks one.
checks:
  ${testCommand ? `- name: tests\n    run: ${scalar(testCommand)}\n    timeout: 10m` : '# - { name: tests, run: make test, timeout: 10m }'}

# A change that makes the last number this prints worse is reverted.
# metric: { run: ./bench.sh, goal: max }

# Files that no agent may change.
# protect: ["bench/**"]

# When the branch that the run began from moves, merge it in between iterations. The actor resolves a conflict.
git:
  follow_base: true

# For \`ouroboros run --worktree\`: a command run once in the new worktree.
worktree:
  ${worktreeSetup ? `setup: ${scalar(worktreeSetup)}` : '# setup: make deps'}
`;
}

function roles([first, ...others]: readonly string[]): string {
  if (!first) {
    return `# With no harness named, each role tries every harness that is logged in.
roles:
  # actor: { harness: NAME, model: MODEL, effort: high, timeout: 45m }`;
  }
  const fallback =
    others.length > 0 ? `\n    fallback: [${others.map((name) => `{ harness: ${name} }`).join(', ')}]` : '';
  return `# A role can also take a model, an effort and a timeout. A fallback takes over while the harness is at its usage limit.
roles:
${ROLES.map((role) => `  ${role}:\n    harness: ${first}${fallback}`).join('\n')}`;
}

function scalar(text: string): string {
  return text.includes('\n') ? JSON.stringify(text) : stringify(text, { lineWidth: 0, blockQuote: false }).trimEnd();
}
