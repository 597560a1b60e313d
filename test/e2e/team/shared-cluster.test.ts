import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { connect as connectTcp, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { SEARCH_ATTRIBUTES } from '../../../worker/cluster/cluster.ts';
import { connect } from '../../../worker/cluster/connect.ts';
import { ACTOR_ONLY, finished, HALF_WAY } from '../../e2e/crashes/support.ts';
import { scratchHome } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { loopbackProxy } from '../../support/proxy.ts';
import { scratchFolder, until, writeFiles } from '../../support/scratch.ts';
import { expectWorkerServes, freePort, listen, plantLiveRun, up } from '../../worker/support.ts';

/** A server that knows nothing of Ouroboros. Its namespace `strict` may have no search attribute of ours. */
async function teamServer() {
  const port = await freePort();
  const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', String(port)];
  const settings = ['-n', 'team', '-n', 'strict', '--dynamic-config-value', 'frontend.enableServerVersionCheck=false'];
  const server = execa(process.env.OUROBOROS_TEMPORAL_BIN, [...args, ...settings], { reject: false });
  onTestFinished(() => void server.kill('SIGKILL'));
  let output = '';
  server.stdout.on('data', (data) => {
    output += data;
  });
  await until(() => output.includes('Server:'));
  const client = await connect({ address: `127.0.0.1:${port}`, namespace: 'team', embedded: true });
  onTestFinished(() => client.connection.close());
  // Use up every column that the namespace has for keywords.
  const searchAttributes = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`Theirs${n}`, 2]));
  await client.connection.operatorService.addSearchAttributes({ namespace: 'strict', searchAttributes });
  return { port, client };
}

/** Ends TLS in front of the server, for clients that show the certificate. One self-signed pair serves both ends. */
async function tlsProxy(port) {
  const folder = scratchFolder();
  const [certPath, keyPath] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const extensions = 'subjectAltName=DNS:team.test\nbasicConstraints=CA:FALSE';
  writeFiles(folder, { conf: `[req]\ndistinguished_name=dn\nx509_extensions=ext\n[dn]\n[ext]\n${extensions}\n` });
  const request = 'req -x509 -config conf -newkey rsa:2048 -nodes -subj /CN=team.test -out cert.pem -keyout key.pem';
  await execa('openssl', request.split(' '), { cwd: folder });
  const [cert, key] = [readFileSync(certPath), readFileSync(keyPath)];
  const proxy = createServer({ cert, key, ca: cert, requestCert: true, ALPNProtocols: ['h2'] }, (outer) => {
    const inner = connectTcp(port, '127.0.0.1');
    outer.on('error', () => inner.destroy()).pipe(inner);
    inner.on('error', () => outer.destroy()).pipe(outer);
  });
  onTestFinished(() => void proxy.close());
  return {
    TEMPORAL_ADDRESS: `127.0.0.1:${await listen(proxy)}`,
    TEMPORAL_TLS_SERVER_NAME: 'team.test',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: certPath,
    TEMPORAL_TLS_CLIENT_CERT_PATH: certPath,
    TEMPORAL_TLS_CLIENT_KEY_PATH: keyPath,
  };
}

test('a home serves a shared cluster over TLS, returns to it after a reboot, and leaves it only with no live run', async () => {
  const { port, client } = await teamServer();
  const env = { ...(await tlsProxy(port)), TEMPORAL_NAMESPACE: 'team', TEMPORAL_API_KEY: 'planted-secret' };
  const home = scratchHome();

  const typo = await home.ouroboros(['up'], { env: { ...env, TEMPORAL_NAMESPACE: 'taem' } });
  expect(typo).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('no namespace "taem"') });

  await up(home, { env });
  const cluster = { address: env.TEMPORAL_ADDRESS, namespace: 'team', embedded: false, searchAttributes: true };
  expect(home.state()).toMatchObject({ cluster, pids: { server: null } });
  const { customAttributes } = await client.connection.operatorService.listSearchAttributes({ namespace: 'team' });
  expect(Object.keys(customAttributes)).toEqual(expect.arrayContaining(SEARCH_ATTRIBUTES));

  const run = plantLiveRun(home);
  home.kill();
  await until(() => !home.state().running);
  expect((await up(home)).stdout).toContain(`Using the cluster at ${env.TEMPORAL_ADDRESS}`);
  await expectWorkerServes(home, client);
  const { stdout: holders } = await execa('grep', ['-rlE', 'planted-secret|PRIVATE KEY', 'host', 'logs'], {
    cwd: home.folder,
  });
  expect(holders).toBe('host/cluster.json');
  expect(statSync(join(home.folder, holders)).mode & 0o077).toBe(0);

  const elsewhere = { env: { ...env, TEMPORAL_NAMESPACE: 'strict' } };
  const refused = await home.ouroboros(['up'], elsewhere);
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('TEMPORAL_NAMESPACE=team') });
  rmSync(run, { recursive: true });
  await up(home, elsewhere);
  expect(home.state().cluster).toMatchObject({ namespace: 'strict', searchAttributes: false });
  expect(existsSync(join(home.folder, 'server'))).toBe(false);
});

test('a run on a shared cluster goes through the proxy, after a reboot too, and says when the cluster is cut off', async () => {
  const [{ port }, proxy] = [await teamServer(), await loopbackProxy()];
  const { TEMPORAL_TLS_SERVER_NAME: _, ...tls } = await tlsProxy(port);
  const address = tls.TEMPORAL_ADDRESS.replace('127.0.0.1', 'team.test');
  const env = { ...tls, TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'team', HTTPS_PROXY: proxy.url };
  const home = scratchHome();
  const run = night({ home, script: HALF_WAY, config: ACTOR_ONLY });
  expect(await run.attempt(['run', '--max-iterations', '1'], { env })).toMatchObject({ exitCode: 0 });
  await run.reached('half');

  await home.end();
  await up(home);
  proxy.close();
  await until(() => home.state().fault);
  const text = expect.stringContaining(`Cannot reach Temporal at ${address}`);
  expect((await run.status()).needs).toMatchObject([{ kind: 'host', text }]);
  proxy.reopen();
  await until(() => !home.state().fault);

  // With no host to write them anew, damaged settings have to come from the shell.
  await home.end();
  writeFiles(home.folder, { 'host/cluster.json': '{' });
  const refusal = expect.stringContaining(`Set TEMPORAL_ADDRESS=${address}`);
  expect(await run.attempt(['resume'])).toMatchObject({ exitCode: 2, stderr: refusal });
  await up(home, { env });
  run.open('half');
  await finished(run, 1);
  expect(new Set(proxy.asked)).toEqual(new Set([address]));
});

test("a profile's cluster that does not answer is an error, and nothing starts in its place", async () => {
  const folder = scratchFolder();
  const address = `127.0.0.1:${await freePort()}`;
  writeFiles(folder, { 'temporal.toml': `[profile.team]\naddress = "${address}"\n` });
  const home = scratchHome({ TEMPORAL_CONFIG_FILE: join(folder, 'temporal.toml'), TEMPORAL_PROFILE: 'team' });

  const { exitCode, stderr } = await home.ouroboros(['up']);

  expect(exitCode).toBe(1);
  expect(stderr).toContain(`Cannot reach Temporal at ${address}`);
  expect(stderr).toContain('ECONNREFUSED');
  expect(home.state().running).toBe(false);
});

test('a cluster that is silent for longer than the timeout, and then answers, is connected to', async () => {
  const { port } = await teamServer();
  let connections = 0;
  const slow = createTcpServer((outer) => {
    outer.on('error', () => {});
    if (connections++ > 0) outer.pipe(connectTcp(port, '127.0.0.1').on('error', () => {})).pipe(outer);
  });
  onTestFinished(() => void slow.close());

  const client = await connect({ address: `127.0.0.1:${await listen(slow)}`, namespace: 'team', embedded: false });
  onTestFinished(() => client.connection.close());

  expect((await client.workflow.count()).count).toBe(0);
});

test('a profile that cannot be parsed is refused without quoting its key', async () => {
  const folder = scratchFolder();
  writeFiles(folder, { 'temporal.toml': '[profile.default]\napi_key = "planted-secret\n' });

  const { exitCode, stderr } = await scratchHome({ TEMPORAL_CONFIG_FILE: join(folder, 'temporal.toml') }).ouroboros([
    'up',
  ]);

  expect(exitCode).toBe(2);
  expect(stderr).not.toContain('planted-secret');
});
