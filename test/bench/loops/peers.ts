import { join } from 'node:path';
import { installPeers } from './install.ts';

/**
 * How each peer is set up for a job: the files of its repository, and the command of the process that runs its loop.
 * A job has `tasks`, and may have `commit`, a `check`, a `timeoutMs` for a turn, and an `outageMs` to retry through.
 * With `parallel`, a peer that can runs so many tasks at once.
 */
export const PEERS = { bash, 'ralph-tui': ralphTui, ralphy };

/** How long every loop waits after a failed turn, unless its settings cannot then outlast the outage. */
export const RETRY_MS = 1000;

const RALPH_TUI_MOST_RETRIES = 10;

async function bash({ tasks, commit, check, timeoutMs }) {
  const turn = `${timeoutMs ? `timeout ${timeoutMs / 1000} ` : ''}claude -p --dangerously-skip-permissions < PROMPT.md`;
  const script = `while :; do
  if ${turn}${check ? ` && ${check}` : ''}; then
    ${commit ? 'git add -A && git commit -qm "Do one task"' : ':'}
  else
    git reset -q --hard && git clean -qfd
    sleep ${RETRY_MS / 1000}
  fi
done`;
  const files = { 'PROMPT.md': `Do the first of these that is not done.\n\n${tasks.join('\n')}\n` };
  return { files, command: ['bash', '-c', script] };
}

async function ralphTui({ tasks, commit = false, check, timeoutMs = 0, outageMs = 0, parallel }) {
  const modules = await installPeers();
  const userStories = tasks.map((title, at) => ({
    id: `US-${at + 1}`,
    title,
    priority: 1,
    passes: false,
    acceptanceCriteria: check ? [`${check} passes`] : [],
  }));
  const config = `configVersion = "2.1"
defaultAgent = "claude"
maxIterations = 0
iterationDelay = 0
autoCommit = ${commit}

[[agents]]
name = "claude"
plugin = "claude"
default = true
timeout = ${timeoutMs}

[errorHandling]
strategy = "retry"
maxRetries = ${RALPH_TUI_MOST_RETRIES}
retryDelayMs = ${Math.max(RETRY_MS, Math.ceil(outageMs / (RALPH_TUI_MOST_RETRIES - 1)))}

[rateLimitHandling]
enabled = true
maxRetries = ${RALPH_TUI_MOST_RETRIES}
baseBackoffMs = ${RETRY_MS}
`;
  const bun = join(modules, `@oven/bun-linux-${process.arch === 'arm64' ? 'aarch64' : process.arch}/bin/bun`);
  const mode = parallel ? ['--parallel', String(parallel), '--direct-merge'] : ['--serial'];
  const flags = ['--prd', 'prd.json', '--headless', '--no-setup', '--no-notify', ...mode, '--force'];
  return {
    files: {
      'prd.json': JSON.stringify({ name: 'The work', userStories }),
      '.ralph-tui/config.toml': config,
      // Its parallel mode refuses to start again once it has ticked a story in a tracked file.
      '.gitignore': `.ralph-tui/*\n!.ralph-tui/config.toml\n${parallel ? 'prd.json\n' : ''}`,
    },
    command: [bun, join(modules, 'ralph-tui/dist/cli.js'), 'run', ...flags],
  };
}

async function ralphy({ tasks, commit, check, parallel }) {
  const modules = await installPeers();
  // It runs tasks side by side only if a YAML file groups them. Tracked, that file would conflict in every merge.
  const list = parallel
    ? {
        'tasks.yaml': JSON.stringify({ tasks: tasks.map((title) => ({ title, parallel_group: 1 })) }),
        '.gitignore': 'tasks.yaml\n.ralphy/progress.txt\n.ralphy-worktrees\n',
      }
    : { 'PRD.md': `## Tasks\n${tasks.map((task) => `- [ ] ${task}\n`).join('')}` };
  const mode = parallel
    ? ['--yaml', 'tasks.yaml', '--parallel', '--max-parallel', String(parallel)]
    : ['--prd', 'PRD.md'];
  const flags = [...mode, '--max-retries', '100', '--retry-delay', String(RETRY_MS / 1000), '--no-browser'];
  return {
    files: {
      ...list,
      '.ralphy/config.yaml': JSON.stringify({ project: { name: 'project' }, commands: { test: check ?? '' } }),
    },
    // The package's `bin` only starts this program.
    command: [
      join(modules, `ralphy-cli/dist/ralphy-linux-${process.arch}`),
      ...flags,
      ...(commit ? [] : ['--no-commit']),
    ],
  };
}
