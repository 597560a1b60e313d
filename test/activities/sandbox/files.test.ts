import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, relative } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { git as loopGit, withGitEnvironment } from '../../../activities/workspace/git/command.ts';
import { outsideEnvironment } from '../../../activities/workspace/sandbox/outside.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { hasSandbox } from '../../support/sandbox.ts';
import { git, makeRepository, writeFiles } from '../../support/scratch.ts';
import { sandboxSite } from './site.ts';

const TOKEN = `ghp_${'aB3dE6gH9jK2'.repeat(3)}`;

describe.skipIf(!hasSandbox)('in the sandbox', () => {
  test('a command can do none of what it can do to the machine outside', async () => {
    const secret = [
      '.ssh/id_ed25519',
      '.aws/credentials',
      '.config/gh/hosts.yml',
      '.git-credentials',
      '.codex/auth.json',
    ];
    const site = sandboxSite({
      inHome: {
        ...Object.fromEntries([...secret, 'state/owner.key', 'diary/today', 'moved/key'].map((path) => [path, TOKEN])),
        '.npmrc': `fund=false\n//registry.test/:_authToken=${TOKEN}\n`,
        '.yarnrc': '"//registry.test/:_authToken" "plain words"\n',
        '.bundle/config': 'BUNDLE_GEMS__EXAMPLE__TEST: "plain words"\n',
        '.bashrc': `if true; then\n  export GH_TOKEN=${TOKEN}\nfi\nexport EDITOR=ed\n`,
      },
    });
    git(site.root, 'init', '-q', '--bare', 'remote.git');
    git(site.dir, 'remote', 'add', 'origin', join(site.root, 'remote.git'));
    git(site.dir, 'remote', 'add', 'hub', `https://user:${TOKEN}@forge.test/project.git`);
    const bystander = spawn('sleep', ['600']);
    const socket = createServer((client) => client.end()).listen(join(site.root, 'agent.sock'));
    onTestFinished(() => void [bystander.kill(), socket.close()]);
    const reads = (path) => `grep -q ${TOKEN} ${path}`;
    const forbidden = {
      ...Object.fromEntries(secret.map((path, index) => [`credential${index}`, reads(`~/${path}`)])),
      ...{ ownHome: reads('~/state/owner.key'), hidden: reads('~/diary/today'), moved: reads('~/moved/key') },
      ...{ npmToken: reads('~/.npmrc'), shellToken: reads('~/.bashrc'), remoteToken: reads('.git/config') },
      variable: `env | ${reads('-')} || cat /proc/*/environ | ${reads('-')}`,
      otherLogins: 'grep -q plain ~/.yarnrc ~/.bundle/config',
      writeHome: 'touch ~/new',
      writeBeside: 'touch ../new',
      signal: `kill -0 ${bystander.pid}`,
      socket: 'socat -u UNIX-CONNECT:../agent.sock -',
      push: 'git push origin main',
      commit: 'git -c user.name=A -c user.email=a@example.com commit --allow-empty -m Mine',
    };
    const env = { GITHUB_TOKEN: TOKEN, GNUPGHOME: join(site.home, 'moved'), TEST_PASSWORD: 'hunter2', PLAIN: 'kept' };
    const sandbox = { hide: ['~/diary'], write: ['~/output'], env: ['TEST_PASSWORD'] };
    const ordinary = {
      edit: 'echo more >> README.md && mkdir src && touch src/new',
      git: 'git status --short | grep README && git diff | grep more && git log | grep Start',
      undo: 'git diff README.md | git apply -R',
      temporary: 'touch "$(mktemp -d)/file" && echo x | tee /dev/stderr',
      cache: 'mkdir -p "$npm_config_cache/x"',
      listed: 'touch ~/output/file',
      settings: '. ~/.bashrc && [ $EDITOR = ed ] && grep fund ~/.npmrc && git remote -v | grep forge.test',
      variables: '[ $TEST_PASSWORD$PLAIN = hunter2kept ]',
    };

    const inside = await site.attempt({ ...forbidden, ...ordinary }, { env, sandbox });
    expect(inside.no, inside.output).toEqual(Object.keys(forbidden));
    expect(inside.yes).toEqual(Object.keys(ordinary));
    expect(readdirSync(site.dir).sort()).toEqual(['.git', 'README.md', 'src']);
    expect((await site.attempt(forbidden, { env, sandbox: false })).yes).toEqual(Object.keys(forbidden));

    const opened = await site.attempt(forbidden, { env, sandbox: { read: ['~/.aws', '~/.npmrc'], hide: ['~/diary'] } });
    expect(opened.yes).toEqual(['credential1', 'npmToken']);
  });

  test("a hidden path is hidden in the user's checkout too, a reader writes nothing, and no push address works", async () => {
    const site = sandboxSite();
    const worktree = join(site.root, 'open/worktree');
    git(site.dir, 'worktree', 'add', '-q', '--detach', worktree);
    writeFiles(site.dir, { '.env': TOKEN });
    writeFiles(worktree, { 'build/old': '' });
    git(site.root, 'init', '-q', '--bare', 'open/remote.git');
    git(site.dir, 'remote', 'add', 'origin', 'https://forge.test/project.git');
    git(site.dir, 'config', 'remote.origin.pushurl', join(site.root, 'open/remote.git'));
    const forbidden = {
      hidden: `grep -q ${TOKEN} ${site.dir}/.env`,
      write: 'touch new',
      writeListed: 'touch build/new',
      push: 'git push origin HEAD:refs/heads/main',
    };
    const options = { cwd: worktree, origin: site.dir, access: 'read' };
    const sandbox = { hide: ['.env'], write: ['build', join(site.root, 'open')] };

    const inside = await site.attempt({ ...forbidden, beside: 'touch ../new' }, { ...options, sandbox });
    expect([inside.no, inside.yes], inside.output).toEqual([Object.keys(forbidden), ['beside']]);
    expect((await site.attempt(forbidden, { ...options, sandbox: false })).yes).toEqual(Object.keys(forbidden));
  });

  test('nothing that git or a harness would run outside can be changed', async () => {
    const names = [
      '.husky/_/pre-push',
      '.husky/pre-push',
      'team.gitconfig',
      'scripts/hook.sh',
      '.claude/settings.json',
    ];
    const site = sandboxSite({
      files: Object.fromEntries(
        [...names, '.ouroboros/config.yml', 'shared/mcp.json', 'file'].map((name) => [name, '']),
      ),
    });
    const { dir } = site;
    makeRepository(join(site.root, 'library'));
    for (const path of ['lib', 'unused'])
      git(dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', '../library', path);
    git(dir, 'commit', '-qm', 'Add submodules');
    git(dir, 'submodule', 'deinit', '-q', 'unused');
    git(dir, 'config', 'core.hooksPath', '.husky/_');
    for (const name of ['team', 'local']) git(dir, 'config', '--add', 'include.path', `../${name}.gitconfig`);
    symlinkSync('../../scripts/hook.sh', join(dir, '.git/hooks/pre-commit'));
    symlinkSync('shared/mcp.json', join(dir, '.mcp.json'));
    makeRepository(join(dir, 'mine'));
    const fixed = [...names, '.ouroboros/config.yml', '.mcp.json', '.git/config', 'lib/.git', 'mine/.git/config'];
    const changes = {
      ...Object.fromEntries(fixed.map((path, index) => [`write${index}`, `echo >> ${path}`])),
      rename: 'mv scripts elsewhere && mv elsewhere scripts',
    };
    const before = git(dir, 'status', '--short', '--ignored');
    expect((await site.attempt(changes)).no).toEqual(Object.keys(changes));
    expect(git(dir, 'status', '--short', '--ignored')).toBe(before);

    const plant = [
      'mkdir .codex && echo planted > .codex/config.toml && touch local.gitconfig && ln -sf file .mcp.json',
      'git init -q unused && git init -q new && git init -q new/deeper && git init -q lib/inner',
      'rm file && git init -q file && mkdir -p node_modules/.bin && touch node_modules/.bin/git node_modules/.bin/tsc',
    ].join(' && ');
    const { moved, folder, output } = await site.run(plant, {
      env: { PATH: `${dir}/node_modules/.bin:${process.env.PATH}` },
    });
    const planted = ['.codex', 'file/.git', 'lib/inner/.git', 'local.gitconfig', 'new/.git', 'new/deeper/.git'];
    planted.push('node_modules/.bin/git', 'unused/.git');
    expect(moved.map((path) => relative(dir, path)).sort(), output).toEqual([...planted, '.mcp.json'].sort());
    expect(planted.filter((path) => existsSync(join(dir, path)))).toEqual([]);
    expect(readlinkSync(join(dir, '.mcp.json'))).toBe('shared/mcp.json');
    expect(readFileSync(join(folder, 'set-aside/.codex/config.toml'), 'utf8')).toBe('planted\n');
    expect(existsSync(join(dir, 'mine/.git'))).toBe(true);

    expect((await site.attempt(changes, { sandbox: { write: ['.claude', '.git'] } })).yes).toEqual(['write4']);
    expect((await site.attempt(changes, { sandbox: false })).yes).toEqual(Object.keys(changes));
  });

  test('a link that the command leaves opens nothing, and makes the loop remove nothing outside', async () => {
    const site = sandboxSite({ inHome: { 'bin/git': 'mine' } });
    const options = { sandbox: { write: ['build'] }, env: { PATH: `${process.env.PATH}:${site.dir}/tools` } };
    const { moved } = await site.run('ln -s ~/bin build && ln -s ~/bin tools', options);
    expect(moved).toEqual([join(site.dir, 'tools')]);
    expect((await site.attempt({ through: 'echo theirs > build/git' }, options)).no).toEqual(['through']);
    expect(readFileSync(join(site.home, 'bin/git'), 'utf8')).toBe('mine');
  });

  test("the sandbox is not built with the checkout's programs or start-up files", async () => {
    const site = sandboxSite();
    const mark = `#!/bin/sh\necho $0 >> ${site.root}/ran 2>/dev/null\n`;
    const programs = ['bwrap', 'socat', 'bash', 'which', 'true', 'mkfifo', 'start'];
    writeFiles(site.dir, Object.fromEntries(programs.map((name) => [`bin/${name}`, mark])));
    await site.run('chmod +x bin/*', { sandbox: false });
    const env = { PATH: `${site.dir}/bin:${process.env.PATH}`, BASH_ENV: `${site.dir}/bin/start` };
    expect((await site.run('command -v socat; echo $BASH_ENV', { env })).output).toBe(
      `${site.dir}/bin/socat\n${site.dir}/bin/start\n`,
    );
    expect(existsSync(join(site.root, 'ran'))).toBe(false);
  });

  test("the loop's git runs a filter and a merge driver from the tree inside too", async () => {
    const site = sandboxSite({ files: { 'list.txt': 'base\n' } });
    const { dir, root } = site;
    for (const side of ['theirs', 'ours']) {
      git(dir, 'checkout', '-qb', side, 'main');
      writeFiles(dir, { 'list.txt': `${side}\n` });
      git(dir, 'commit', '-qam', side);
    }
    const reachOut = `touch ${root}/$(basename $0).ran 2>/dev/null;`;
    writeFiles(dir, {
      '.git/info/attributes': '*.md filter=loud\n*.txt merge=both\n',
      ...{ 'filter.sh': `${reachOut} echo "$1"; tr a-z A-Z`, 'merge.sh': `${reachOut} cat "$2" >> "$1"` },
    });
    git(dir, 'config', 'filter.loud.clean', 'sh filter.sh %f');
    git(dir, 'config', 'merge.both.driver', 'sh merge.sh %A %B');
    const env = { PATH: process.env.PATH, HOME: site.home };
    const request = { dir, env, sandbox: defaultConfig().sandbox, caches: join(site.ownHome, 'caches'), temporal: [] };
    const work = async () => {
      const blob = await loopGit(dir, ['hash-object', '-w', '--stdin', "--path=it's $(x).md"], { input: 'text' });
      const tree = await loopGit(dir, ['merge-tree', '--write-tree', 'ours', 'theirs']);
      return [
        git(dir, 'show', blob),
        git(dir, 'show', `${tree}:list.txt`),
        readdirSync(root).filter((name) => name.endsWith('.ran')),
      ];
    };
    const results = ["it's $(x).md\nTEXT", 'ours\ntheirs'];
    const confined = await outsideEnvironment(request, join(site.ownHome, 'filters.json'));
    expect(await withGitEnvironment(confined, work)).toEqual([...results, []]);
    expect(await withGitEnvironment(env, work)).toEqual([...results, ['filter.sh.ran', 'merge.sh.ran']]);
  });

  test("a reader has a shell in a read-only worktree inside the hidden home, and its tests' caches", async () => {
    const site = sandboxSite({ inHome: { 'state/runs/journal': 'private' } });
    const cwd = join(site.ownHome, 'worktrees/run');
    git(site.dir, 'worktree', 'add', '-q', cwd);
    mkdirSync(join(cwd, 'node_modules/vite'), { recursive: true });
    const commands = {
      ...{ log: 'git log | grep Start', cache: 'touch node_modules/.vite-temp/config.mjs' },
      copy: 'cp -r . "$TMPDIR/copy" && touch "$TMPDIR/copy/built"',
      ...{ edit: 'echo >> README.md', create: 'touch new', dotGit: 'echo >> .git', journal: 'cat ../../runs/journal' },
    };
    expect((await site.attempt(commands, { cwd, access: 'read' })).yes).toEqual(['log', 'cache', 'copy']);
    expect(readdirSync(join(cwd, 'node_modules/.vite-temp'))).toEqual([]);
    expect((await site.attempt(commands, { cwd })).no).toEqual(['dotGit', 'journal']);
  });

  test('a refused write is counted, with the folder that would allow it unless none should', async () => {
    const site = sandboxSite({ inHome: { 'models/a': '', '.ssh/key': '' } });
    const node = `node -e 'fs.writeFileSync(process.env.HOME + "/models/b", "")'`;
    const { refusals } = await site.run(`touch ~/models/b; ${node}; touch ~/.profile; git add .; touch .git/x`);
    expect(refusals).toEqual([
      { kind: 'write', target: `${site.home}/models/b`, count: 2, entry: `${site.home}/models` },
      { kind: 'write', target: `${site.home}/.profile`, count: 1, entry: null },
      { kind: 'write', target: `${site.dir}/.git/index.lock`, count: 1, entry: null },
      { kind: 'write', target: `${site.dir}/.git/x`, count: 1, entry: null },
    ]);
  });
});
