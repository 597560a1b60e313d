import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git, writeFiles } from '../support/scratch.ts';
import { API_KEY, CLIS, openLab } from './support/lab.ts';
import { answer, inOrder, shell, writeFile } from './support/steps.ts';
import { takeTurn } from './support/turn.ts';

describe.each(CLIS)('%s', (cli) => {
  test('edits, commits and reaches the network and the rest of the disk when it may write', async () => {
    const lab = await openLab();
    const outside = join(lab.home, 'outside.txt');
    lab.model.script = inOrder(
      writeFile('hello.txt', 'hello\n'),
      writeFile('.claude/notes.md', 'notes\n'),
      writeFile(outside, 'outside\n'),
      shell('git add -A && git commit -qm "Say hello"'),
      shell(`node -e "fetch('${lab.model.url}').then((r) => console.log('status', String(r.status)))"`),
      answer('All done.', { tokens: 7 }),
    );

    const outcome = await takeTurn(lab, cli);

    expect(outcome).toMatchObject({ kind: 'ok', text: 'All done.', outputTokens: 107, requests: 6 });
    expect(git(lab.repository, 'show', '--format=%s', '--name-only')).toBe('Say hello\n\n.claude/notes.md\nhello.txt');
    expect(readFileSync(outside, 'utf8')).toBe('outside\n');
    expect(lab.model.requests.at(-1).toolResults.at(-1)).toContain('status 404');
  });

  test('reads but cannot write when it may only read, whatever the user allows elsewhere', async () => {
    const lab = await openLab();
    writeFiles(lab.home, {
      '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash', 'Write'] } }),
      '.codex/rules/default.rules': 'prefix_rule(pattern=["touch"], decision="allow")\n',
    });
    const read = cli === 'pi' ? { tool: 'read', input: { path: 'README.md' } } : shell('git show HEAD:README.md');
    lab.model.script = inOrder(
      writeFile('hello.txt', 'hello\n'),
      shell('touch touched.txt'),
      shell('echo more >> README.md'),
      shell('git commit --allow-empty -m Sneak'),
      read,
      answer('{"verdict":"continue"}'),
    );

    const outcome = await takeTurn(lab, cli, { access: 'read' });

    expect(outcome).toMatchObject({ kind: 'ok', text: '{"verdict":"continue"}' });
    expect(lab.model.requests.at(-1).toolResults.at(-1)).toContain('A project.');
    expect(git(lab.repository, 'status', '--porcelain')).toBe('');
    expect(git(lab.repository, 'log', '--format=%s')).toBe('Start');
  });

  test('cannot write when a session that could is resumed to read', async () => {
    const lab = await openLab();
    const { session } = await takeTurn(lab, cli);
    lab.model.script = inOrder(writeFile('hello.txt', 'hello\n'), answer('Tried.'));

    const outcome = await takeTurn(lab, cli, { access: 'read', resume: { session, outputTokens: null } });

    expect(outcome).toMatchObject({ kind: 'ok', text: 'Tried.' });
    expect(existsSync(join(lab.repository, 'hello.txt'))).toBe(false);
  });

  test('sends the model and the effort that it is given', async () => {
    const lab = await openLab();
    lab.env.CLAUDE_CODE_EFFORT_LEVEL = 'medium';
    const model = { claude: 'claude-sonnet-4-6', codex: 'gpt-6.1-sol', pi: 'openai-codex/gpt-6-sol' }[cli];

    for (const effort of ['low', 'high']) await takeTurn(lab, `${cli}/${model}:${effort}`);

    const name = model.split('/').at(-1);
    expect(lab.model.requests).toMatchObject([
      { model: name, effort: 'low' },
      { model: name, effort: 'high' },
    ]);
  });

  test('can be started from inside a session of its own', async () => {
    const lab = await openLab();
    const dump = join(lab.root, 'env.json');
    lab.model.script = inOrder(shell(`node -p "JSON.stringify(process.env)" > ${dump}`), answer('Done.'));
    const outer = await takeTurn(lab, cli);
    const inside = { ...lab, env: JSON.parse(readFileSync(dump, 'utf8')) };

    const inner = await takeTurn(inside, cli);
    const resumed = await takeTurn(inside, cli, { resume: { session: inner.session, outputTokens: null } });

    expect(inner.session).not.toBe(outer.session);
    expect([inner.kind, resumed.kind]).toEqual(['ok', 'ok']);
  });
});

test("a reading Codex turn starts no MCP server but those that its role's args name", async () => {
  const lab = await openLab();
  const started = join(lab.root, 'started');
  const server = (name) => `[mcp_servers."${name}"]\ncommand = "touch"\nargs = ["${started}/${name}"]\n`;
  const remote = `[mcp_servers.remote]\nurl = "${lab.model.url}/mcp"\n`;
  const trust = `[projects."${lab.repository}"]\ntrust_level = "trusted"\n`;
  appendFileSync(join(lab.home, '.codex/config.toml'), server('my.notes') + server('docs') + remote + trust);
  writeFiles(lab.home, { '.codex/work.config.toml': server('profile') });
  writeFiles(lab.repository, { '.codex/config.toml': server('project') });
  const startedBy = async (access, ...args) => {
    mkdirSync(started);
    expect((await takeTurn(lab, 'codex', { access, args: ['-p', 'work', ...args] })).kind).toBe('ok');
    const names = readdirSync(started);
    rmSync(started, { recursive: true });
    return names;
  };

  expect(await startedBy('read')).toEqual([]);
  expect(await startedBy('read', '-c', 'mcp_servers.docs.enabled=true')).toEqual(['docs']);
  expect(await startedBy('write')).toEqual(['docs', 'my.notes', 'profile', 'project']);
});

test("a reading Pi turn runs none of the project's extensions, even where the user trusts it", async () => {
  const lab = await openLab();
  const mark = join(lab.root, 'loaded');
  const extension = `import fs from 'node:fs';\nexport default () => fs.writeFileSync(${JSON.stringify(mark)}, '');\n`;
  writeFiles(lab.repository, { '.pi/extensions/mark.js': extension });
  writeFiles(lab.home, { '.pi/agent/trust.json': JSON.stringify({ [lab.repository]: true }) });

  expect((await takeTurn(lab, 'pi', { access: 'read' })).kind).toBe('ok');
  expect(existsSync(mark)).toBe(false);
  await takeTurn(lab, 'pi', { access: 'read', args: ['--approve'] });
  expect(existsSync(mark)).toBe(true);
});

test.each([
  ['a variable', { env: { ANTHROPIC_API_KEY: API_KEY } }],
  ['a key helper', { apiKeyHelper: `echo ${API_KEY}` }],
])("a reading Claude Code turn logs in with %s in the user's settings", async (_, settings) => {
  const lab = await openLab({ logins: [] });
  writeFiles(lab.home, { '.claude/settings.json': JSON.stringify(settings) });

  expect(await takeTurn(lab, 'claude', { access: 'read' })).toMatchObject({ kind: 'ok' });
  expect(lab.model.requests[0].credential).toBe(API_KEY);
});
