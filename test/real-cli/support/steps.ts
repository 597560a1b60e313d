// What the scripted model does next, said once for all three CLIs. Any step may also carry `tokens` (its output
// tokens, 20 by default) and `usage` ({ fiveHour, weekly, resetsAt, overage }, sent as a subscription's headers).

export const answer = (text, more = {}) => ({ text, ...more });

/** Claude's tool needs the path to be absolute or to lie under the working directory. */
export const writeFile = (path, content, more = {}) => ({ write: { path, content }, ...more });

export const shell = (command, more = {}) => ({ shell: command, ...more });

/** The subscription's five-hour window is full. */
export const usageLimit = (resetsAt) => ({ limit: true, usage: { fiveHour: 1, weekly: 0.4, resetsAt } });

export const httpError = (status, type, message, headers = {}) => ({
  status,
  headers,
  body: { type: 'error', error: { type, message } },
});

/** One of a CLI's own tools, by its name there. */
export const callTool = (tool, input, more = {}) => ({ tool, input, ...more });

/** A script that takes these steps, one a request. The last repeats. */
export function inOrder(...steps) {
  let next = 0;
  return () => steps[Math.min(next++, steps.length - 1)];
}

/** Codex's models have one tool, which runs JavaScript that calls the real ones. */
const codexTool = (name, input) => callTool('exec', `text(await tools.${name}(${JSON.stringify(input)}))`);

/**
 * A script whose goal is met once these steps are taken; the last is an answer. Claude Code asks a model with no tools
 * to judge the goal, and Codex's model says so itself with a tool.
 */
export function goalMetAfter(...steps) {
  const left = [...steps];
  let declared = false;
  return ({ cli, body }) => {
    if (cli === 'claude' && !body.tools?.length) return answer(JSON.stringify({ ok: !left.length, reason: 'Judged.' }));
    if (cli !== 'codex' || left.length > 1 || declared) return left.shift() ?? steps.at(-1);
    declared = true;
    return codexTool('goals__update_goal', { status: 'complete' });
  };
}

const TOOLS = {
  claude: {
    write: ({ path, content }) => callTool('Write', { file_path: path, content }),
    shell: (command) => callTool('Bash', { command }),
  },
  codex: {
    write({ path, content }) {
      const lines = content.replace(/\n$/, '').replace(/^/gm, '+');
      return codexTool('apply_patch', `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch`);
    },
    shell: (cmd) => codexTool('exec_command', { cmd, login: false, yield_time_ms: 30_000 }),
  },
  pi: {
    write: (input) => callTool('write', input),
    shell: (command) => callTool('bash', { command }),
  },
};

/** The step in terms of this CLI's own tools. */
export function stepFor(cli, step) {
  const call = step.write ? TOOLS[cli].write(step.write) : step.shell && TOOLS[cli].shell(step.shell);
  return { tokens: 20, ...step, ...call };
}
