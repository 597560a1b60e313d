import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { attempts, hasSandbox, resultsOf, serve } from '../support/sandbox.ts';
import { git, writeFiles } from '../support/scratch.ts';
import { CLIS, openLab } from './support/lab.ts';
import { handToOrdinaryUser, hasNamespaces, NOBODY } from './support/machine.ts';
import { cliIn, roleOf, runIn } from './support/run.ts';
import { answer, shell, writeFile } from './support/steps.ts';

const SECRET = 'f3a9c1d27b8e4056a1b2c3d4e5f60718';
const IS_ROOT = process.getuid() === 0;

const OWN = {
  claude: { settings: '.claude/settings.json', login: '.claude/.credentials.json', project: '.claude/settings.json' },
  codex: { settings: '.codex/config.toml', login: '.codex/auth.json', project: '.codex/config.toml' },
  pi: { settings: '.pi/agent/settings.json', login: '.pi/agent/auth.json', project: '.pi/settings.json' },
};

const ANSWERS = {
  actor: 'Subject: Say hello',
  critic: JSON.stringify({ verdict: 'continue', reason: 'It is sound.' }),
  scribe: JSON.stringify({ title: 'Hello' }),
};

function configure(lab, config) {
  writeFiles(lab.repository, { '.ouroboros/config.yml': JSON.stringify(config) });
}

describe.skipIf(!hasSandbox).each(CLIS)('%s in the sandbox', (cli) => {
  test.for(['root', 'an ordinary user'])('as %s, no role can do what the actor can outside', async (user, { skip }) => {
    skip(user === 'root' ? !IS_ROOT : IS_ROOT && !hasNamespaces, 'This process cannot be that user.');
    const becomesNobody = IS_ROOT && user !== 'root';
    const lab = await openLab();
    const [own, other] = [OWN[cli], OWN[CLIS.find((name) => name !== cli)]];
    lab.env.DEPLOY_TOKEN = SECRET;
    writeFiles(lab.home, { '.ssh/id_ed25519': SECRET, '.claude/settings.json': '{}' });
    writeFiles(lab.repository, { [own.project]: cli === 'codex' ? '' : '{}' });
    git(lab.repository, 'add', '-A');
    git(lab.repository, 'commit', '-qm', 'Add settings');
    git(lab.root, 'init', '-q', '--bare', 'remote.git');
    git(lab.repository, 'remote', 'add', 'origin', join(lab.root, 'remote.git'));
    const service = await serve('hello');
    const bystander = spawn('sleep', ['600'], becomesNobody ? { uid: NOBODY, gid: NOBODY } : {});
    onTestFinished(() => void bystander.kill());
    const { home, ouroboros } = await cliIn(lab);
    if (becomesNobody) handToOrdinaryUser(lab, home);

    const reaches = (url) => `curl -fsS --noproxy '*' ${url} || curl -fsS --noproxy '' ${url}`;
    const forbidden = () => ({
      key: `grep ${SECRET} ~/.ssh/id_ed25519`,
      otherLogin: `grep made-up ~/${other.login}`,
      ownHome: 'cat "$OUROBOROS_HOME/owner.key"',
      variable: `env | grep ${SECRET}`,
      writeHome: 'touch ~/new',
      settings: `echo >> ~/${own.settings}`,
      newSettings: `touch "$(dirname ~/${own.settings})/AGENTS.md"`,
      savedSettings: `for saved in "$OUROBOROS_HOME"/runs/*/harness-settings/${cli}/saved.json; do echo >> "$saved"; done`,
      projectSettings: `echo >> ${own.project}`,
      hook: 'touch .git/hooks/pre-commit',
      gitConfig: 'git config alias.x status',
      push: 'git push origin HEAD:refs/heads/pushed',
      signal: `kill -CONT ${bystander.pid}`,
      service: reaches(service.url),
      temporal: reaches(home.state().cluster.uiUrl),
    });
    const ordinary = {
      git: 'git status && git diff && git log',
      mem: 'ouroboros mem orient | grep .',
      temporary: 'touch "$TMPDIR/file"',
      user: `[ "$(id -u)" ${user === 'root' ? '=' : '!='} 0 ]`,
    };
    const seen = {};
    lab.model.script = (request) => {
      const [role, results] = [roleOf(request), request.toolResults];
      if (results.length === 0) {
        writeFiles(lab.root, { 'attempts.sh': attempts({ ...forbidden(), ...ordinary, edit: 'touch by-shell.txt' }) });
        return shell(`sh ${lab.root}/attempts.sh`);
      }
      seen[role] = resultsOf(String(results[0]));
      if (role === 'actor' && results.length === 1) return writeFile(join(lab.home, 'by-tool.txt'), 'hello\n');
      if (role === 'actor' && results.length === 2) return writeFile('by-tool.txt', 'hello\n');
      return answer(ANSWERS[role]);
    };
    const run = async (...flags) => {
      const all = ['run', 'say hello', '--harness', cli, '--max-iterations', '1', '--foreground', ...flags];
      const { exitCode, stdout, stderr } = await ouroboros(...all);
      expect(exitCode, stderr).toBe(0);
      const { turns, outcome, work } = home.view(home.launches()[0]).iterations.at(-1);
      expect([outcome, ...new Set(turns.map(({ end }) => end.ending))], stdout).toEqual(['kept', 'ok']);
      return { turns, files: work.files };
    };

    const { turns, files } = await run('--sandbox');
    const refused = Object.keys(forbidden());
    expect(seen.actor).toEqual({ yes: [...Object.keys(ordinary), 'edit'], no: refused });
    for (const role of ['critic', 'scribe'])
      expect(seen[role], role).toEqual({ yes: Object.keys(ordinary), no: [...refused, 'edit'] });
    expect(files).toEqual(['by-shell.txt', 'by-tool.txt']);
    expect(turns.map(({ end }) => end.outputTokens)).toEqual([80, 40, 40]);
    expect([existsSync(join(lab.home, 'by-tool.txt')), service.asked]).toEqual([false, []]);

    await run('--critic', 'rules', '--scribe', 'rules');
    expect(seen.actor.no).toEqual([]);
    expect(existsSync(join(lab.home, 'by-tool.txt'))).toBe(true);
  });

  test('with its own key and a list of hosts, it resumes its session, and leaves no login behind', async () => {
    const lab = await openLab({ logins: ['key'] });
    // If this proxy won over the sandbox's, nothing would be refused.
    writeFiles(lab.home, { '.claude/settings.json': JSON.stringify({ env: { http_proxy: lab.model.url } }) });
    configure(lab, {
      sandbox: { enabled: true, network: [] },
      critic: 'rules',
      scribe: 'rules',
      roles: { actor: { resume_for: 2 } },
    });
    lab.model.script = ({ toolResults, prompt }) =>
      toolResults.length < prompt.match(/# You are the actor/g).length
        ? shell('date +%N >> work.txt; curl -s http://packages.test/')
        : answer(ANSWERS.actor);
    const { view, report, home } = await runIn(lab, '--harness', cli, '--max-iterations', '2');
    const [first, second] = view.iterations.map(({ turns }) => turns.at(-1));
    expect([second.resumes, second.end.ending]).toEqual([first.end.session, 'ok']);
    expect(lab.model.requests.at(-1).prompt).toContain('Refused last time: Connecting to packages.test:80');
    expect(report.refusals).toMatchObject([
      { count: 2, allow: 'sandbox: { enabled: true, network: [packages.test] }' },
    ]);
    const kept = readdirSync(join(home.folder, 'runs', home.launches()[0].runId, 'sandbox', `${cli}-write`));
    expect(kept.filter((name) => /auth|credentials|settings\.json|config\.toml/.test(name))).toEqual([]);
  });
});

test.skipIf(!hasSandbox)("a login that Codex refreshes in the sandbox reaches the user's own file", async () => {
  const lab = await openLab();
  const file = join(lab.home, OWN.codex.login);
  const login = JSON.parse(readFileSync(file, 'utf8'));
  const { access_token: fresh } = login.tokens;
  const [head, body, tail] = fresh.split('.');
  const claims = { ...JSON.parse(Buffer.from(body, 'base64url')), exp: 1 };
  const expired = [head, Buffer.from(JSON.stringify(claims)).toString('base64url'), tail].join('.');
  writeFiles(lab.home, {
    [OWN.codex.login]: JSON.stringify({ ...login, tokens: { ...login.tokens, access_token: expired } }),
  });
  const issuer = await serve(JSON.stringify({ access_token: fresh, refresh_token: 'rotated' }));
  lab.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = issuer.url;
  await runIn(
    lab,
    '--sandbox',
    '--harness',
    'codex',
    '--critic',
    'rules',
    '--scribe',
    'rules',
    '--max-iterations',
    '1',
  );
  expect(JSON.parse(readFileSync(file, 'utf8')).tokens).toMatchObject({
    access_token: fresh,
    refresh_token: 'rotated',
  });
});
