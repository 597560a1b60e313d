import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { API_KEY, openLab } from './support/lab.ts';
import { doctorIn, play, runIn } from './support/run.ts';
import { usageLimit } from './support/steps.ts';

const resetsAt = Math.floor(Date.now() / 1000) * 1000 + 3 * 3_600_000;
const OWN_KEY = 'sk-ant-api03-the-entrys-own';
const FOLDERS = {
  claude: ['CLAUDE_CONFIG_DIR', '.claude', '.credentials.json'],
  codex: ['CODEX_HOME', '.codex', 'auth.json'],
  pi: ['PI_CODING_AGENT_DIR', '.pi/agent', 'auth.json'],
};

const configure = (lab, chain) =>
  writeFiles(lab.repository, {
    '.ouroboros/config.yml': JSON.stringify({ roles: { actor: chain, critic: chain }, scribe: 'rules' }),
  });
const credentials = (lab) => [...new Set(lab.model.requests.map(({ credential }) => credential))];

test.each(Object.keys(FOLDERS))('a limit on one login of %s falls back to another login of it', async (cli) => {
  const lab = await openLab({ logins: ['subscription', 'key'] });
  const [variable, usual, file] = FOLDERS[cli];
  const folder = usual.replace(cli, `${cli}-work`);
  cpSync(join(lab.home, usual), join(lab.home, folder), { recursive: true });
  const login = join(lab.home, folder, file);
  writeFileSync(login, readFileSync(login, 'utf8').replace(/("(?:access|accessToken|access_token)":"[^"]+)/, '$1work'));
  // It would win over the login in either folder.
  if (cli === 'claude') lab.env.CLAUDE_CODE_OAUTH_TOKEN = 'sk-ant-oat01-of-the-shell';
  configure(lab, { harness: cli, fallback: [{ harness: cli, env: { [variable]: `~/${folder}` } }] });
  lab.model.script = (request) =>
    request.credential.endsWith('work')
      ? play(request, { usage: { fiveHour: 0.1, weekly: 0.2, resetsAt } })
      : usageLimit(resetsAt);

  const { said, report, view } = await runIn(lab, '--max-iterations', '1');

  expect(said).toMatch(new RegExp(`paid by +${cli}: .*subscription\\s+paid by +${cli}@work: .*subscription`));
  expect(view.iterations[0].turns.map(({ role, end }) => `${role} ${end.ending}`)).toEqual([
    'actor limit',
    'actor ok',
    'critic ok',
  ]);
  expect(credentials(lab).map((credential) => credential.endsWith('work'))).toEqual([false, true]);
  expect(view.blocks).toMatchObject([{ account: view.chains.actor[0].account, reason: 'limit', until: resetsAt }]);
  expect(report.iterations).toMatchObject([{ outcome: 'kept', harness: cli, login: 'work' }]);
  expect(report.usage).toContainEqual(expect.objectContaining({ login: 'work', window: 'weekly', fraction: 0.2 }));
  expect(report.usage).toContainEqual(expect.objectContaining({ login: null, window: '5h', fraction: 1 }));
});

test.each([
  ['claude', 'ANTHROPIC_API_KEY', null],
  ['codex', 'OPENAI_API_KEY', null],
  ['pi', 'ANTHROPIC_API_KEY', 'anthropic/claude-sonnet-4-6'],
])(
  "%s goes on with an entry's key, and not the shell's, when the subscription is used up",
  async (cli, name, model) => {
    const lab = await openLab({ logins: ['subscription', 'key'] });
    lab.env.SPARE = OWN_KEY;
    configure(lab, { harness: cli, fallback: [{ harness: cli, model, env: { [name]: '$SPARE' } }] });
    lab.model.script = (request) => (request.credential === OWN_KEY ? play(request) : usageLimit(resetsAt));

    const { said, report } = await runIn(lab, '--max-iterations', '1');

    expect(said).toContain(`${cli}@SPARE: the API key in ${name}`);
    expect(credentials(lab)).toEqual([expect.stringMatching(/^(?:sk-ant-oat|ey)/), OWN_KEY]);
    expect(report.iterations).toMatchObject([{ outcome: 'kept', login: 'SPARE' }]);
  },
);

test("an entry's provider and token win over those in Claude Code's settings", async () => {
  const lab = await openLab({ logins: ['subscription', 'key'] });
  const env = { ANTHROPIC_BASE_URL: `${lab.model.url}/claude/usual`, ANTHROPIC_API_KEY: API_KEY };
  writeFiles(lab.home, { '.claude/settings.json': JSON.stringify({ env, apiKeyHelper: `echo ${API_KEY}` }) });
  lab.env.GATEWAY = 'made-up-gateway-token';
  const own = { ANTHROPIC_BASE_URL: `${lab.model.url}/claude/other`, ANTHROPIC_AUTH_TOKEN: '$GATEWAY' };
  configure(lab, { harness: 'claude', env: own });
  lab.model.script = play;

  const { said } = await runIn(lab, '--max-iterations', '1');

  expect(said).toContain('claude@127.0.0.1: the token in ANTHROPIC_AUTH_TOKEN');
  // The server takes an API key for the credential if one is sent too.
  expect(credentials(lab)).toEqual([lab.env.GATEWAY]);
  expect(lab.model.requests.filter(({ url }) => !url.startsWith('/claude/other/'))).toEqual([]);
});

test('doctor says which login is logged out', async () => {
  const lab = await openLab({ logins: ['subscription', 'key'] });
  configure(lab, { harness: 'claude', fallback: [{ harness: 'claude', env: { CLAUDE_CONFIG_DIR: '~/.claude-b' } }] });

  expect((await doctorIn(lab)).notes).toMatch(/^claude@b: Claude Code is not logged in.*CLAUDE_CONFIG_DIR/m);
});
