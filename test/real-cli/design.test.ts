import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SKILLS } from '../../client/skills/skills.ts';
import { CLI } from '../support/host.ts';
import { CHARTER } from '../support/night.ts';
import { until, writeFiles } from '../support/scratch.ts';
import { API_KEY, CLIS, openLab } from './support/lab.ts';
import { answer, shell, writeFile } from './support/steps.ts';
import { takeTurn } from './support/turn.ts';

const QUESTION = 'What should be true when you come back?';

/** What each CLI has stored once a user has been through its first start, trusted the folder and let it work there. */
function onboard({ home, repository }) {
  // Codex's screen would otherwise start a daemon, which outlives the test.
  const codex = readFileSync(join(home, '.codex/config.toml'), 'utf8').replace(
    'features = {',
    '$& daemon_auto_start = false,',
  );
  writeFiles(home, {
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      projects: { [repository]: { hasTrustDialogAccepted: true } },
    }),
    '.claude/settings.json': JSON.stringify({
      permissions: { defaultMode: 'acceptEdits', allow: ['Bash(ouroboros doctor)'] },
    }),
    // With a ChatGPT login, Codex's screen first looks up the workspace, which the scripted server cannot answer.
    '.codex/auth.json': JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: API_KEY }),
    '.codex/config.toml': `${codex}\n[projects."${repository}"]\ntrust_level = "trusted"\n`,
  });
}

/** A terminal on a tmux server of its own. */
function openTerminal(lab, line) {
  const options = { cwd: lab.repository, env: lab.env, extendEnv: false };
  const tmux = (...args) =>
    execaSync('tmux', ['-S', join(lab.root, 'tmux'), '-f', '/dev/null', ...args], options).stdout;
  tmux('new-session', '-d', '-x', '120', '-y', '50', 'sh', '-c', `${line}; echo "exit $?"; cat > /dev/null`);
  onTestFinished(() => void tmux('kill-server'));
  const screen = () => tmux('capture-pane', '-p', '-J');
  const shows = (text) =>
    until(() => screen().includes(text)).catch(() => expect.fail(`"${text}" is not on the screen:\n${screen()}`));

  async function type(text) {
    tmux('send-keys', '-l', text);
    await shows(text);
    // An Enter that comes hard on another key is taken for part of a paste, so it is pressed slowly until it counts.
    return (hasEffect) =>
      vi.waitUntil(() => hasEffect() || void tmux('send-keys', 'Enter'), { interval: 1000, timeout: 60_000 });
  }
  return { screen, shows, type };
}

test.for(CLIS)('the interview opens in %s, in a terminal, and its charter is validated on exit', async (cli) => {
  const lab = await openLab();
  onboard(lab);
  const charter = join(lab.repository, '.ouroboros/goal.md');
  const hasReply = ({ prompt }) => prompt.includes('Finish the work');
  lab.model.script = (request) => {
    if (!request.prompt.includes('# Design a charter with me')) return answer('A title');
    if (!hasReply(request)) return answer(QUESTION);
    return (
      [writeFile(charter, CHARTER), shell('ouroboros doctor')][request.toolResults.length] ?? answer('It is written.')
    );
  };

  const terminal = openTerminal(lab, `"${process.execPath}" "${CLI}" design --harness ${cli}`);
  await terminal.shows(QUESTION);
  await (await terminal.type('Finish the work'))(() => lab.model.requests.some(hasReply));
  await terminal.shows('It is written.');
  await (await terminal.type(cli === 'claude' ? '/exit' : '/quit'))(() =>
    terminal.screen().includes('Next: ouroboros run'),
  );
  await terminal.shows('exit 0');

  expect(terminal.screen()).toMatch(/ok +charter +.ouroboros\/goal.md is "a test": 1 criterion/);
  expect(lab.model.requests.flatMap(({ toolResults }) => toolResults).join('\n')).toContain('Ready to run.');
  expect(existsSync(join(lab.repository, '.ouroboros/config.yml'))).toBe(true);
});

test.for(
  CLIS.flatMap((cli) => [
    [cli, 'project'],
    [cli, 'user'],
  ]),
)('%s finds the %s skills', async ([cli, scope]) => {
  const lab = await openLab();
  const args = [CLI, 'skills', 'install', ...(scope === 'user' ? ['--user'] : [])];
  await execa(process.execPath, args, { cwd: lab.repository, env: lab.env, extendEnv: false });

  await takeTurn(lab, cli);

  const sent = JSON.stringify(lab.model.requests.map(({ body }) => body));
  for (const { name, description } of SKILLS) {
    expect(sent).toContain(name);
    // Codex lists every skill, its own too, by its file alone.
    expect(sent).toContain(cli === 'codex' ? `${name}/SKILL.md` : description.slice(0, 40));
  }
});
