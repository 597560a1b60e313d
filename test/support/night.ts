import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, inject, onTestFinished } from 'vitest';
import { homeAt } from './host.ts';
import { git, makeRepository, scratchFolder, until, writeFiles } from './scratch.ts';

const AGENT = fileURLToPath(new URL('scripted-agent.mjs', import.meta.url));

export const CHARTER = `# Goal: a test

## Mission
Do the work, one unit at a time.

## Done criteria
- [ ] The work is finished

## Horizon ladder
- **short-term:** polish it
`;

/** The id of CHARTER's one criterion. */
export const FINISHED = 'gap-work-finished';

/**
 * A repository with a charter, a config and a scripted agent, and the built CLI to run in it.
 *
 * `script` has an arrow function for any of the roles. It runs in the agent's own process, so it can use only its
 * argument (see scripted-agent.mjs); when it returns nothing, the role does the usual. `config` may be a function of
 * `agent(name)`, which makes a chain entry. Tests share one host, unless one that kills it brings its own `home`.
 * The repository is made below `within`, if that is given.
 */
export function night({
  script = {},
  config = {},
  charter = CHARTER,
  files,
  home = homeAt(inject('sharedHome')),
  env = {},
  name = 'project',
  within,
} = {}) {
  const folder = scratchFolder();
  const root = makeRepository(join(within ? join(within, basename(folder)) : folder, name), files);
  const agent = (who = 'first') => ({ harness: 'command', command: [process.execPath, AGENT, folder, who] });

  function setScript(roles) {
    const entries = Object.entries(roles).map(([role, play]) => `${role}: ${play}`);
    writeFileSync(join(folder, 'script.mjs'), `export const script = { ${entries.join(', ')} };`);
  }

  function configText(settings) {
    const { roles = {}, limits, ...rest } = typeof settings === 'function' ? settings(agent) : settings;
    const cast = ['actor', 'critic', 'scribe'].map((role) => [role, { ...agent(), ...roles[role] }]);
    return JSON.stringify(
      { roles: Object.fromEntries(cast), limits: { backoff: [0], grace: 0, ...limits }, ...rest },
      null,
      2,
    );
  }

  setScript(script);
  writeFiles(folder, { 'calls.jsonl': '' });
  if (config) writeFiles(root, { '.ouroboros/config.yml': configText(config) });
  if (charter) writeFiles(root, { '.ouroboros/goal.md': charter });

  /** Resolves whatever the exit code. */
  const attempt = (args, options = {}) =>
    home.ouroboros(args, { cwd: root, ...options, env: { ...env, ...options.env } });

  async function ouroboros(...args) {
    const { exitCode, stdout, stderr } = await attempt(args);
    expect(exitCode, `ouroboros ${args.join(' ')}: ${stderr}`).toBe(0);
    return stdout;
  }

  const status = async () => JSON.parse(await ouroboros('status', '--json'));
  const report = async () => JSON.parse(await ouroboros('report', '--json'));
  const launch = () => home.launches().find(({ origin, task }) => origin === root && !task);
  const view = () => home.view(launch());

  /** Waits until the journal shows the condition, which costs less than asking `status` again and again. */
  async function when(condition) {
    try {
      return await until(() => launch() && view() && condition(view()));
    } catch (error) {
      throw new Error(`${error.message}\n${(await attempt(['logs'])).stdout}`);
    }
  }

  /** The environment goes a moment after the journal's last line, and until then the checkout counts as in use. */
  const hasEnvironment = () => existsSync(join(home.folder, 'runs', launch().runId, 'environment.json'));
  const stopped = () => when((run) => run.stopped && !hasEnvironment()).then(report);

  function calls(role, n) {
    const all = readFileSync(join(folder, 'calls.jsonl'), 'utf8').split('\n').slice(0, -1).map(JSON.parse);
    return all.filter((call) => (role === undefined || call.role === role) && (n === undefined || call.n === n));
  }

  onTestFinished(async () => {
    for (const live of home.launches().filter(({ origin }) => origin === root)) {
      if (home.view(live)?.stopped === null) await home.ouroboros(['stop', live.runId, '--now']);
    }
  });

  return {
    ...{
      folder,
      root,
      home,
      agent,
      setScript,
      configText,
      attempt,
      ouroboros,
      status,
      report,
      launch,
      view,
      when,
      stopped,
      calls,
    },
    /** Runs to the end, and gives the report. */
    run: (...flags) => ouroboros('run', ...flags).then(stopped),
    git: (...args) => git(root, ...args),
    read: (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : null),
    prompt: (role, n) => calls(role, n).at(-1)?.prompt,
    records: () =>
      readdirSync(join(root, '.ouroboros/graph/records')).map((file) =>
        readFileSync(join(root, '.ouroboros/graph/records', file), 'utf8'),
      ),
    reached: (gate) => when(() => existsSync(join(folder, `at-${gate}`))),
    open: (gate) => writeFileSync(join(folder, `open-${gate}`), ''),
  };
}
