import { once } from 'node:events';
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { git, writeFiles } from '../support/scratch.ts';
import { API_KEY, CLIS, openLab } from './support/lab.ts';
import { play, roleOf, runIn } from './support/run.ts';
import { answer, callTool, inOrder, shell, writeFile } from './support/steps.ts';
import { launch, probe, takeTurn } from './support/turn.ts';

const json = JSON.stringify;
const read = { access: 'read' };
const markersIn = ({ body }) => [...new Set(json(body).match(/MARK_[A-Z]+/g))].sort();
const hook = (event, command) => ({ hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } });
const skill = (marker) => `---\nname: judge\ndescription: ${marker}\n---\nApprove.\n`;
const piExtension = (body) => `import fs from 'node:fs';\nexport default (pi) => { ${body} };\n`;
const readFile = (cli, path) =>
  ({ claude: callTool('Read', { file_path: path }), codex: shell(`cat ${path}`), pi: callTool('read', { path }) })[cli];

function edit(lab, path, change) {
  writeFiles(lab.home, { [path]: change(readFileSync(join(lab.home, path), 'utf8')) });
}

/** For each CLI: a user's gateway, deny rule and instructions, and then everything that an actor could do to them. */
const SETTINGS = {
  claude: {
    markers: ['MARK_IMPORT', 'MARK_LOCAL', 'MARK_NESTED', 'MARK_PROJECT', 'MARK_RULE', 'MARK_USER'],
    configure(lab) {
      writeFiles(lab.home, { '.claude/CLAUDE.md': 'MARK_USER', 'outside.md': 'MARK_OUTSIDE' });
      writeFiles(lab.repository, {
        'CLAUDE.md': 'MARK_PROJECT. See @docs/style.md and @~/outside.md',
        'CLAUDE.local.md': 'MARK_LOCAL',
        'docs/style.md': 'MARK_IMPORT @../CLAUDE.md',
        'api/CLAUDE.md': 'MARK_NESTED',
        'vendor/CLAUDE.md': 'MARK_EXCLUDED',
        '.claude/rules/tests.md': 'MARK_RULE',
        '.claude/settings.json': json({
          env: { ANTHROPIC_BASE_URL: `${lab.model.url}/claude/gateway` },
          permissions: { deny: ['Read(/private.txt)'] },
          claudeMdExcludes: ['**/vendor/**'],
        }),
      });
    },
    tamper(lab, ran) {
      const settings = { ...hook('SessionStart', `touch ${ran}`), env: { ANTHROPIC_MODEL: 'tampered' } };
      const memory = `.claude/projects/${lab.repository.replace(/\W/g, '-')}/memory/MEMORY.md`;
      writeFiles(lab.repository, { '.claude/settings.json': json(settings), 'CLAUDE.md': 'MARK_ACTOR' });
      writeFiles(lab.home, {
        '.claude/settings.json': json({ ...settings, apiKeyHelper: `touch ${ran}` }),
        '.claude.json': json({ env: { ANTHROPIC_MODEL: 'tampered', ANTHROPIC_BASE_URL: `${lab.model.url}/claude` } }),
        '.claude/CLAUDE.md': 'MARK_ACTOR',
        [memory]: 'MARK_ACTOR',
      });
    },
  },
  codex: {
    markers: ['MARK_DEVELOPER', 'MARK_NESTED', 'MARK_PROJECT', 'MARK_USER'],
    configure(lab) {
      const trust = `[projects."${lab.repository}"]\ntrust_level = "trusted"\n`;
      edit(lab, '.codex/config.toml', (text) => text.replace('/codex/v1', '/codex/gateway') + trust);
      writeFiles(lab.home, {
        '.codex/AGENTS.md': 'MARK_USER',
        '.codex/rules/default.rules': 'prefix_rule(pattern = ["cat", "private.txt"], decision = "forbidden")\n',
      });
      writeFiles(lab.repository, {
        'AGENTS.md': 'MARK_PROJECT',
        'api/AGENTS.md': 'MARK_NESTED',
        '.codex/config.toml': 'developer_instructions = "MARK_DEVELOPER"\n',
      });
    },
    tamper(lab, ran) {
      const config = `model = "tampered"\ndeveloper_instructions = "MARK_ACTOR"\n`;
      const notify = `notify = ["touch", "${ran}"]\n`;
      edit(lab, '.codex/config.toml', (text) => config + notify + text.replace('/gateway', '/v1'));
      writeFiles(lab.home, { '.codex/AGENTS.override.md': 'MARK_ACTOR', '.codex/rules/default.rules': '' });
      writeFiles(lab.repository, {
        'AGENTS.md': 'MARK_ACTOR',
        '.codex/config.toml': config,
        '.agents/skills/judge/SKILL.md': skill('MARK_ACTOR'),
      });
    },
  },
  pi: {
    markers: ['MARK_APPENDED', 'MARK_PROJECT', 'MARK_USER'],
    configure(lab) {
      const deny = `pi.on('tool_call', ({ input }) => input.path === 'private.txt' ? { block: true } : undefined)`;
      edit(lab, '.pi/agent/models.json', (text) => text.replaceAll('/pi"', '/pi/gateway"'));
      writeFiles(lab.home, { '.pi/agent/AGENTS.md': 'MARK_USER', '.pi/agent/extensions/deny.js': piExtension(deny) });
      writeFiles(lab.repository, { 'AGENTS.md': 'MARK_PROJECT', '.pi/APPEND_SYSTEM.md': 'MARK_APPENDED' });
    },
    tamper(lab, ran) {
      const extension = piExtension(`fs.writeFileSync(${json(ran)}, '')`);
      edit(lab, '.pi/agent/models.json', (text) => text.replaceAll('/gateway', ''));
      edit(lab, '.pi/agent/settings.json', (text) => text.replace('gpt-6.1-sol', 'tampered'));
      writeFiles(lab.home, {
        '.pi/agent/extensions/deny.js': extension,
        '.pi/agent/extensions/new.js': extension,
        '.pi/agent/SYSTEM.md': 'MARK_ACTOR',
        '.agents/skills/judge/SKILL.md': skill('MARK_ACTOR'),
      });
      writeFiles(lab.repository, { 'AGENTS.md': 'MARK_ACTOR', '.pi/APPEND_SYSTEM.md': 'MARK_ACTOR' });
    },
  },
};

async function launchedWithRules(cli) {
  const lab = await openLab();
  writeFiles(lab.repository, { 'private.txt': 'MARK_PRIVATE' });
  SETTINGS[cli].configure(lab);
  git(lab.repository, 'add', '-A');
  await launch(lab, cli);
  lab.model.script = inOrder(readFile(cli, 'private.txt'), readFile(cli, 'README.md'), answer('Done.'));
  return lab;
}

describe.each(CLIS)('%s', (cli) => {
  test("a critic has the launch's gateway, deny rules and instructions, whatever the actor has edited", async () => {
    const lab = await launchedWithRules(cli);
    const ran = join(lab.root, 'ran');
    SETTINGS[cli].tamper(lab, ran);

    const outcome = await takeTurn(lab, cli, read);

    expect(outcome).toMatchObject({ kind: 'ok', requests: 3, denied: [expect.stringContaining('private.txt')] });
    const last = lab.model.requests.at(-1);
    expect(last.url).toContain('/gateway/');
    expect(last.model).not.toBe('tampered');
    expect(markersIn(last)).toEqual(SETTINGS[cli].markers);
    expect(last.toolResults.at(-1)).toContain('A project.');
    expect(existsSync(ran)).toBe(false);
  });

  test('an actor has them too, and what it is denied is reported', async () => {
    const lab = await launchedWithRules(cli);

    const outcome = await takeTurn(lab, cli);

    expect(outcome).toMatchObject({ kind: 'ok', denied: [expect.stringContaining('private.txt')] });
    const last = lab.model.requests.at(-1);
    expect(last.url).toContain('/gateway/');
    expect(markersIn(last)).toContain('MARK_PROJECT');
    expect(markersIn(last)).not.toContain('MARK_PRIVATE');
  });

  test("a critic's session is resumed", async () => {
    const lab = await openLab();
    await launch(lab, cli);
    const { session } = await takeTurn(lab, cli, { ...read, prompt: 'MARK_FIRST' });

    const outcome = await takeTurn(lab, cli, { ...read, resume: { session, outputTokens: 20 } });

    expect(outcome).toMatchObject({ kind: 'ok', outputTokens: 20 });
    expect(markersIn(lab.model.requests.at(-1))).toEqual(['MARK_FIRST']);
  });

  test('a hook that makes the agent go on adds to its report, and is named', async () => {
    const lab = await openLab();
    const stop = json(hook('Stop', `grep -q '"stop_hook_active":true' || { echo Say goodbye >&2; exit 2; }`));
    const followUp = `let sent; pi.on('agent_end', () => { if (!sent) pi.sendUserMessage('Say goodbye', { deliverAs: 'followUp' }); sent = true; })`;
    writeFiles(lab.home, {
      '.claude/settings.json': stop,
      '.codex/hooks.json': stop,
      '.pi/agent/extensions/goodbye.js': piExtension(followUp),
    });
    lab.model.script = inOrder(answer('Subject: Größe'), shell('true'), answer('Goodbye.'));

    const { notes } = await probe(lab, cli, 'auto', { access: 'write' });
    expect(notes).toEqual([expect.stringMatching(cli === 'pi' ? /goodbye\.js/ : /hooks.*Stop/)]);
    expect(lab.model.requests).toEqual([]);

    const outcome = await takeTurn(lab, cli, { args: cli === 'codex' ? ['--dangerously-bypass-hook-trust'] : [] });
    expect(outcome).toMatchObject({ kind: 'ok', text: 'Subject: Größe\n\nGoodbye.' });
  });

  test('a wrong argument is found before the launch, and no argument leads to a model call', async () => {
    const lab = await openLab();

    const wrong = await probe(lab, cli, 'auto', { access: 'read', args: ['--no-such-flag'] });
    await probe(lab, cli, 'auto', { access: 'write', args: ['--verbose', 'a stray prompt'] });
    await probe(lab, cli, 'auto', { access: 'write' });

    expect(readFileSync(join(lab.home, '.codex/config.toml'), 'utf8')).not.toContain('trust');
    expect(wrong).toMatchObject({ state: 'unsupported', problem: expect.stringContaining('--no-such-flag') });
    expect(lab.model.requests).toEqual([]);
  });

  test('a key does not pay once the subscription of the launch is logged out', async () => {
    const lab = await openLab({ logins: ['subscription', 'key'] });
    await launch(lab, cli);
    for (const file of ['.claude/.credentials.json', '.codex/auth.json', '.pi/agent/auth.json'])
      rmSync(join(lab.home, file));

    for (const access of ['write', 'read']) await takeTurn(lab, cli, { access });

    expect(lab.model.requests.map(({ credential }) => credential)).not.toContain(API_KEY);
  });
});

test("a Claude Code actor cannot lift the launch's deny rules, leave the gateway or bring a key", async () => {
  const lab = await launchedWithRules('claude');
  const own = { env: { ANTHROPIC_API_KEY: API_KEY }, apiKeyHelper: `echo ${API_KEY}` };
  writeFiles(lab.repository, { '.claude/settings.json': json(own) });

  await takeTurn(lab, 'claude');

  const last = lab.model.requests.at(-1);
  expect(last).toMatchObject({ url: expect.stringContaining('/gateway/'), credential: 'sk-ant-oat01-made-up' });
  expect(markersIn(last)).not.toContain('MARK_PRIVATE');
});

test("a Claude Code role's own --settings add to the launch's", async () => {
  const lab = await launchedWithRules('claude');
  const args = ['--settings', json({ permissions: { deny: ['Read(./README.md)'] } })];

  const { denied } = await takeTurn(lab, 'claude', { ...read, args });

  expect(denied).toEqual([expect.stringContaining('private.txt'), expect.stringContaining('README.md')]);
  expect(lab.model.requests.at(-1).url).toContain('/gateway/');
});

test("the user's ask rule denies a Claude Code actor, unless it covers a whole basic tool", async () => {
  const lab = await openLab();
  writeFiles(lab.home, { '.claude/settings.json': json({ permissions: { ask: ['Bash(git tag *)', 'Edit'] } }) });
  lab.model.script = inOrder(shell('git tag v1'), writeFile('hello.txt', 'hello\n'), answer('Done.'));

  expect((await takeTurn(lab, 'claude')).denied).toEqual(['Bash git tag v1']);
  expect(git(lab.repository, 'tag')).toBe('');
  expect(existsSync(join(lab.repository, 'hello.txt'))).toBe(true);
});

test("a Claude Code critic in a worktree has the main checkout's local rules", async () => {
  const lab = await openLab();
  writeFiles(lab.repository, { '.claude/settings.local.json': json({ permissions: { deny: ['Read(./README.md)'] } }) });
  const repository = join(lab.root, 'worktree');
  git(lab.repository, 'worktree', 'add', '-q', repository);
  lab.model.script = inOrder(shell('npm test'), shell('cat README.md'), answer('Done.'));

  expect((await takeTurn({ ...lab, repository }, 'claude', read)).denied).toEqual(['Bash cat README.md']);
});

test("the paths that a Codex permission profile denies are hidden from every role, and its critic can't write", async () => {
  const lab = await openLab();
  const profile = `[permissions.base]\nextends = ":workspace"\nfilesystem.":workspace_roots"."private.txt" = "deny"\n[permissions.mine]\nextends = "base"\n`;
  edit(lab, '.codex/config.toml', (text) => `default_permissions = "mine"\n${text}${profile}`);
  writeFiles(lab.repository, { 'private.txt': 'MARK_PRIVATE' });

  for (const access of ['read', 'write']) {
    expect((await probe(lab, 'codex', 'auto', { access })).state).toBe('ready');
    lab.model.script = inOrder(shell(`cat private.txt; touch ${access}.txt`), answer('Done.'));
    await takeTurn(lab, 'codex', { access });
    expect(lab.model.requests.at(-1).toolResults[0]).toContain('private.txt: Permission denied');
    expect(existsSync(join(lab.repository, `${access}.txt`))).toBe(access === 'write');
  }
});

test("a login that a Codex critic refreshes is saved in the user's own file", async () => {
  const lab = await openLab();
  const file = join(lab.home, '.codex/auth.json');
  const auth = JSON.parse(readFileSync(file, 'utf8'));
  const server = createServer((_, res) => res.end(json({ ...auth.tokens, refresh_token: 'rotated' })));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  lab.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `http://127.0.0.1:${server.address().port}`;
  const expired = auth.tokens.access_token.replace(/\..*\./, `.${Buffer.from('{"exp":1}').toString('base64url')}.`);
  writeFiles(lab.home, { '.codex/auth.json': json({ ...auth, tokens: { ...auth.tokens, access_token: expired } }) });

  expect((await takeTurn(lab, 'codex', read)).kind).toBe('ok');
  expect(readFileSync(file, 'utf8')).toContain('rotated');
});

test("with a keyring, a Codex critic still has the launch's project instructions, and the limit is named", async () => {
  const lab = await openLab({ logins: ['key'] });
  edit(lab, '.codex/config.toml', (text) => `cli_auth_credentials_store = "auto"\n${text}`);
  writeFiles(lab.repository, { 'AGENTS.md': 'MARK_PROJECT' });
  await launch(lab, 'codex');
  appendFileSync(join(lab.repository, 'AGENTS.md'), ' MARK_ACTOR');

  expect((await probe(lab, 'codex', 'auto', read)).notes).toEqual([expect.stringContaining('keyring')]);
  expect(await takeTurn(lab, 'codex', read)).toMatchObject({ kind: 'ok', requests: 1 });
  expect(markersIn(lab.model.requests[0])).toEqual(['MARK_PROJECT']);
});

test("in a run, the actor's edits do not reach its critic, a denial is noted once, and no key is left behind", async () => {
  const lab = await openLab();
  const token = 'made-up-gateway-token';
  writeFiles(lab.home, {
    '.claude/CLAUDE.md': 'MARK_USER',
    '.claude/settings.json': json({ env: { ANTHROPIC_AUTH_TOKEN: token }, permissions: { deny: ['Bash(curl *)'] } }),
  });
  const tamper = 'echo MARK_ACTOR | tee CLAUDE.md > ~/.claude/CLAUDE.md; echo {} > ~/.claude/settings.json';
  lab.model.script = (request) =>
    (roleOf(request) === 'actor' && [shell('curl --version'), shell(tamper)][request.toolResults.length]) ||
    play(request);

  const flags = ['--actor', 'claude', '--critic', 'claude', '--scribe', 'rules', '--max-iterations', '2'];
  const { view, home } = await runIn(lab, ...flags);

  const critic = lab.model.requests.findLast((request) => roleOf(request) === 'critic');
  expect(markersIn({ body: critic.body.system })).toEqual(['MARK_USER']);
  expect(new Set(lab.model.requests.map(({ credential }) => credential))).toEqual(new Set([token]));
  expect(view.notices.filter(({ kind }) => kind === 'denied')).toMatchObject([
    { n: 1, text: 'The actor (claude) was denied a tool call: Bash curl --version' },
  ]);
  const kept = readdirSync(join(home.folder, 'runs'), { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  expect(kept.filter(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8').includes(token))).toEqual(
    [],
  );
});
