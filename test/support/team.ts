import { readFileSync } from 'node:fs';
import { connect as connectTcp, createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { connect } from '../../worker/cluster/connect.ts';
import { freePort, listen } from '../worker/support.ts';
import { executionsOf } from './histories.ts';
import { CLI, homeAt, scratchHome } from './host.ts';
import { night } from './night.ts';
import { git, until } from './scratch.ts';

/** A server that a team shares. Its namespace `strict` has no room for our search attributes. */
export async function startCluster() {
  const port = await freePort();
  const settings = [
    'frontend.enableServerVersionCheck=false',
    'history.transferProcessorMaxPollRPS=1000',
    'history.timerProcessorMaxTimeShift="10ms"',
  ].flatMap((setting) => ['--dynamic-config-value', setting]);
  const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', String(port), '-n', 'strict'];
  const server = execa(process.env.OUROBOROS_TEMPORAL_BIN, [...args, ...settings], { reject: false, buffer: false });
  server.stderr.resume();
  await new Promise((resolve) => server.stdout.on('data', (data) => String(data).includes('Server:') && resolve()));
  const address = `127.0.0.1:${port}`;
  const client = await connect({ address, namespace: 'default', embedded: true });
  const searchAttributes = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`Theirs${n}`, 2]));
  await client.connection.operatorService.addSearchAttributes({ namespace: 'strict', searchAttributes });
  async function end() {
    await client.connection.close();
    server.kill('SIGKILL');
  }
  return { port, address, client, server, end };
}

/** Stands between one machine and the cluster, so that a test can cut that machine off. */
export async function cable({ port }) {
  const sockets = new Set();
  let isCut = false;
  const proxy = createServer((outer) => {
    if (isCut) return outer.destroy();
    const inner = connectTcp(port, '127.0.0.1');
    sockets.add(outer).add(inner);
    outer.on('error', () => inner.destroy()).pipe(inner);
    inner.on('error', () => outer.destroy()).pipe(outer);
  });
  function cut() {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => {
    cut();
    proxy.close();
  });
  return { address: `127.0.0.1:${await listen(proxy)}`, cut };
}

/** A machine that has no checkout. */
export function machine({ address }, variables = {}) {
  const home = scratchHome({ TEMPORAL_ADDRESS: address, ...variables });
  const attempt = (...args) => home.ouroboros(args, { cwd: join(home.folder, '..') });
  async function ouroboros(...args) {
    const { exitCode, stdout, stderr } = await attempt(...args);
    expect(exitCode, `ouroboros ${args.join(' ')}: ${stderr}`).toBe(0);
    return stdout;
  }
  const json = async (...args) => JSON.parse(await ouroboros(...args, '--json'));

  /** Asks for the status until it matches. The cluster lists a new run a moment after it has started. */
  async function sees(run, expected) {
    const status = async () => JSON.parse((await attempt('status', run, '--json')).stdout || '{}');
    await expect.poll(status, { timeout: 90_000, interval: 500 }).toMatchObject(expected);
  }
  return { home, attempt, ouroboros, json, sees };
}

/** Starts a machine that serves a pool. `ready` resolves once it does. */
export function poolWorker({ address }, pool, flags, { variables = {}, home = scratchHome() } = {}) {
  const env = { ...home.env, TEMPORAL_ADDRESS: address, ...variables };
  const child = execa(process.execPath, [CLI, 'worker', '--pool', pool, ...flags], { env, reject: false, all: true });
  let output = '';
  child.all.on('data', (data) => {
    output += data;
  });
  onTestFinished(async ({ task }) => {
    child.kill('SIGKILL');
    await child;
    if (task.result?.state === 'fail') console.log(output);
  });
  const own = homeAt(join(home.folder, 'pools', pool));
  return {
    child,
    home,
    output: () => output,
    ready: until(() => output.includes('Serving the pool')),
    launches: own.launches,
    /** The journal's lines, as this machine has them. */
    journal: () => readFileSync(join(own.folder, 'runs', own.launches()[0].runId, 'journal.jsonl'), 'utf8'),
  };
}

/** As `night`, with the project pushed to a repository that the pool's workers can clone. */
export function pushedProject(options) {
  const project = night({ ...options, home: scratchHome() });
  const url = join(project.folder, 'origin.git');
  project.git('add', '-A');
  project.git('commit', '-qm', 'Set the goal');
  git(project.folder, 'clone', '-q', '--bare', project.root, url);
  git(url, 'config', 'receive.denyNonFastForwards', 'true');
  return { ...project, url, remote: (...args) => git(url, ...args) };
}

/** A workflow's histories and memo, with every payload as text. */
export async function everythingStored(client, workflowId) {
  const handle = client.workflow.getHandle(workflowId);
  const stored = [await executionsOf(client, workflowId), (await handle.describe()).raw];
  const texts = (value) => {
    if (value instanceof Uint8Array) return [Buffer.from(value).toString()];
    return value && typeof value === 'object' ? Object.values(value).flatMap(texts) : [String(value)];
  };
  return texts(stored).join('\n');
}
