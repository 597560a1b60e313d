import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { endpoint } from './endpoint.ts';
import { has } from './programs.ts';
import { git, scratchFolder } from './scratch.ts';

export const NO_GH = !has('gh');

export const TOKEN = 'made-up-k3Vq9ZtR2vLx7KdW4mN';
const API = 'http://api.github.localhost';

/** A PATH that has git and a shell, and no `gh`. */
export function pathWithoutGh() {
  const folder = scratchFolder();
  for (const name of ['git', 'sh', 'env', 'ps']) symlinkSync(which.sync(name), join(folder, name));
  return folder;
}

/**
 * The part of GitHub's API that pull requests and issues use, for the real `gh`, which reaches it as its HTTP proxy. The
 * repository `team/app` is a real bare one. `root` gets it as its `origin`, and pushes `main` there.
 *
 * `hub.ci(commit)` gives a commit's check runs, `hub.statuses(commit)` its statuses, and `hub.intercept(request)` may
 * answer in the server's place.
 */
export async function github(root, { url = 'http://github.localhost/team/app.git' } = {}) {
  const folder = scratchFolder();
  const bare = join(folder, 'app.git');
  git(folder, 'init', '-q', '--bare', '-b', 'main', bare);
  git(root, 'remote', 'add', 'origin', url);
  git(root, 'config', `url.${bare}.insteadOf`, url);
  git(root, 'config', 'user.name', 'User');
  git(root, 'config', 'user.email', 'user@example.com');
  git(root, 'push', '-q', '-u', 'origin', 'main');

  const tip = (branch) =>
    spawnSync('git', ['-C', bare, 'rev-parse', '-q', '--verify', `refs/heads/${branch}`], {
      encoding: 'utf8',
    }).stdout.trim();
  const json = (data, status = 200, headers = {}) => ({
    ...{ status, body: JSON.stringify(data) },
    headers: { 'Content-Type': 'application/json; charset=utf-8', ...headers },
  });
  const invalid = (message) => json({ message: 'Validation Failed', errors: [{ code: 'custom', message }] }, 422);
  const logs = new Map();
  let ids = 100;

  const hub = {
    ...{ bare, tip, json, pulls: [], issues: [], requests: [], pageSize: 100, permissions: { maintainer: 'write' } },
    ...{ ci: (_commit) => [], statuses: (_commit) => [], intercept: (_request) => undefined },
    git: (...args) => git(bare, ...args),
    sent: (method, pattern = /./) => hub.requests.filter((each) => each.method === method && pattern.test(each.path)),
    /** `where` is `reviews`, `diff` or `conversation`. Everyone is a MEMBER, which says nothing of write access. */
    comment(login, body, where = 'conversation', fields = {}) {
      const user = { login, type: login.endsWith('[bot]') ? 'Bot' : 'User' };
      hub.pulls.at(-1)[where].push({ id: ++ids, user, body, author_association: 'MEMBER', ...fields });
      return ids;
    },
    /** Opens an issue. `did(login, what)` adds to its history, a minute later: `{ label }`, `{ title }` or `{ body }`. */
    issue(title, body = '') {
      const issue = { number: ++ids, state: 'OPEN', title, body, labels: [], timeline: [], edits: [] };
      let minutes = 0;
      issue.did = (login, { label, ...text }, later = 1) => {
        minutes += later;
        const at = new Date(Date.UTC(2026, 0, 1, 0, minutes)).toISOString().replace('.000', '');
        const actor = login && { login, type: login === 'github-actions' ? 'Bot' : 'User' };
        if (label) issue.labels.push(label);
        if ('body' in text) issue.edits.unshift({ at, actor });
        else issue.timeline.push({ at, actor, ...(label && { label: { name: label } }) });
        return Object.assign(issue, text);
      };
      hub.issues.push(issue);
      return issue;
    },
    /** Someone's own clone, in which `work` runs on a branch that is then pushed. */
    push(branch, work, ...flags) {
      const clone = join(folder, `clone-${++ids}`);
      git(folder, 'clone', '-q', '-b', branch, bare, clone);
      work(clone);
      git(clone, 'add', '-A');
      git(clone, 'commit', '-q', '--allow-empty', '-m', 'A change by someone else');
      git(clone, 'push', '-q', ...flags, 'origin', branch);
      return tip(branch);
    },
    close(pull = hub.pulls.at(-1)) {
      Object.assign(pull, { state: 'closed', sha: tip(pull.branch) });
      hub.git('update-ref', `refs/pull/${pull.number}/head`, pull.sha);
    },
    /** Squashes it into its base and deletes its branch. */
    merge(pull = hub.pulls.at(-1)) {
      hub.close(pull);
      hub.push(pull.base, (clone) => git(clone, 'merge', '-q', '--squash', `origin/${pull.branch}`));
      hub.git('branch', '-q', '-D', pull.branch);
      pull.merged_at = new Date().toISOString();
    },
  };

  const shown = ({ number, state, merged_at, title, body, branch, base, sha }) => ({
    ...{ number, state, merged_at, title, body, html_url: `http://github.localhost/team/app/pull/${number}` },
    ...{ head: { ref: branch, sha: sha ?? tip(branch) }, base: { ref: base } },
  });

  function page(items, { path, query }, wrap = (list) => list) {
    const size = Math.min(Number(query.get('per_page') ?? 30), hub.pageSize);
    const number = Number(query.get('page') ?? 1);
    const next = new URLSearchParams({ ...Object.fromEntries(query), page: number + 1 });
    const link = items.length > number * size ? { Link: `<${API}/repositories/1/${path}?${next}>; rel="next"` } : {};
    return json(wrap(items.slice((number - 1) * size, number * size)), 200, link);
  }

  function create({ title, body, head, base, draft = false }) {
    const branch = head.replace(/^team:/, '');
    if (!tip(branch) || !tip(base)) return invalid('No such branch');
    if (body.length > 65_536) return invalid('body is too long (maximum is 65536 characters)');
    if (hub.git('rev-list', `${base}..${branch}`) === '') return invalid(`No commits between ${base} and ${branch}`);
    if (hub.pulls.some((pull) => pull.branch === branch && pull.state === 'open'))
      return invalid(`A pull request already exists for ${head}.`);
    const opened = { number: hub.pulls.length + 1, state: 'open', merged_at: null, title, body, branch, base };
    hub.pulls.push({ ...opened, draft, reviews: [], diff: [], conversation: [] });
    return json(shown(opened), 201);
  }

  function checkRun({ name, conclusion = null, log, app = 'github-actions', summary = null }) {
    if (log !== undefined) logs.set(String(ids + 1), log);
    const status = conclusion ? 'completed' : 'in_progress';
    return { id: ++ids, name, status, conclusion, app: { slug: app }, output: { title: null, summary, text: null } };
  }

  /** The answer to the one GraphQL query. As on GitHub, its issues do not include pull requests. */
  function labelledIssues({ label, after }) {
    const isNamed = (name) => name.toLowerCase() === label.toLowerCase();
    const all = hub.issues.filter(({ state, labels }) => state === 'OPEN' && labels.some(isNamed));
    const [start, end] = [Number(after), Number(after) + hub.pageSize];
    const nodes = all.slice(start, end).map(({ number, title, body, timeline, edits }) => ({
      ...{ number, title, body, url: `http://github.localhost/team/app/issues/${number}` },
      lastEditedAt: edits[0]?.at ?? null,
      edits: { pageInfo: { hasNextPage: edits.length > 100 }, nodes: edits.slice(0, 100) },
      timeline: { nodes: timeline.slice(-100) },
    }));
    const issues = { nodes, pageInfo: { hasNextPage: end < all.length, endCursor: String(end) } };
    return json({ data: { repository: { viewerPermission: hub.viewerPermission ?? 'WRITE', issues } } });
  }

  const pull = (number) => hub.pulls[number - 1];
  const routes = {
    'GET ': () => json({ permissions: { pull: true, push: true } }),
    'POST /graphql': ({ data }) => labelledIssues(data.variables),
    'POST pulls': ({ data }) => create(data),
    'GET pulls': (request) => {
      const [head, state] = [request.query.get('head'), request.query.get('state') ?? 'open'];
      const found = hub.pulls.filter((each) => `team:${each.branch}` === head && ['all', each.state].includes(state));
      return page(found.map(shown).reverse(), request);
    },
    'GET pulls/(\\d+)': (_, number) => pull(number) && json(shown(pull(number))),
    'PATCH pulls/(\\d+)': ({ data }, number) =>
      data.body?.length > 65_536 ? invalid('body is too long') : json(shown(Object.assign(pull(number), data))),
    'GET pulls/(\\d+)/reviews': (request, number) => page(pull(number).reviews, request),
    'GET pulls/(\\d+)/comments': (request, number) => page(pull(number).diff, request),
    'GET issues/(\\d+)/comments': (request, number) => page(pull(number).conversation, request),
    'GET commits/(\\w+)/check-runs': (request, commit) =>
      page(hub.ci(commit).map(checkRun), request, (check_runs) => ({ check_runs })),
    'GET commits/(\\w+)/status': (request, commit) =>
      page(hub.statuses(commit), request, (statuses) => ({ state: 'pending', statuses })),
    'GET actions/jobs/(\\d+)/logs': (_, id) =>
      logs.has(id) && { status: 302, headers: { Location: `http://logs.github.localhost/${id}` } },
    'GET collaborators/([^/]+)/permission': (_, login) =>
      hub.permissions[login] && json({ permission: hub.permissions[login] }),
  };

  const server = await endpoint(({ method, url: address, headers, body }) => {
    const { hostname, pathname, searchParams: query } = new URL(address, API);
    if (hostname === 'logs.github.localhost')
      return { headers: { 'Content-Type': 'text/plain' }, body: logs.get(pathname.slice(1)) };
    const path = pathname.replace(/^\/repos\/team\/app\/?/, '');
    const request = { method, path, query, data: body && JSON.parse(body), at: Date.now() };
    hub.requests.push(request);
    const serve = () => {
      if (headers.authorization !== `token ${TOKEN}`) return json({ message: 'Bad credentials' }, 401);
      for (const [route, answer] of Object.entries(routes)) {
        const match = new RegExp(`^${route}$`).exec(`${method} ${path}`);
        const reply = match && answer(request, ...match.slice(1));
        if (reply) return reply;
      }
      return json({ message: 'Not Found' }, 404);
    };
    const intercepted = hub.intercept({ ...request, serve });
    return intercepted === undefined ? serve() : intercepted;
  });

  mkdirSync(join(folder, 'gh'));
  const proxies = ['HTTP_PROXY', 'http_proxy', 'HTTPS_PROXY', 'https_proxy'].map((name) => [name, server.url]);
  const env = {
    ...{ GH_HOST: 'github.localhost', GH_TOKEN: TOKEN, GH_CONFIG_DIR: join(folder, 'gh'), GH_TELEMETRY: 'false' },
    ...{ GITHUB_TOKEN: '', GH_ENTERPRISE_TOKEN: '', GITHUB_ENTERPRISE_TOKEN: '', GH_REPO: '' },
    ...{ HOME: folder, XDG_STATE_HOME: folder, XDG_CACHE_HOME: folder, DBUS_SESSION_BUS_ADDRESS: 'disabled:' },
    ...{ GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' },
    ...{ ...Object.fromEntries(proxies), NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' },
  };
  return Object.assign(hub, { env, stop: server.close });
}
