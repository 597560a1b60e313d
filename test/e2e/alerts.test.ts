import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readWatch, watches, watchPath } from '../../activities/store/alerts.ts';
import { endpoint } from '../support/endpoint.ts';
import { scratchHome } from '../support/host.ts';
import { night } from '../support/night.ts';
import { until, writeFiles } from '../support/scratch.ts';

test('alerts reach the phone once, past a power cut and a hanging endpoint, and the key is kept nowhere', async () => {
  const [phone, hanging] = await Promise.all([endpoint(), endpoint(() => null)]);
  const home = scratchHome();
  const script = {
    actor: async ({ n, gate }) => void (n === 2 && (await gate('second'))),
    critic: ({ fs }) => ({ verdict: 'stuck', reason: `I read ${fs.readFileSync('.env', 'utf8')}` }),
  };
  const run = night({ home, script, config: { scribe: 'rules' } });
  writeFiles(run.root, { '.env': `NTFY_URL=${phone.url}/hush-topic\n` });
  const other = night({ home, config: { critic: 'rules', scribe: 'rules' }, name: 'other' });

  await other.attempt(['run', '--max-iterations', '1'], { env: { OUROBOROS_WEBHOOK_URL: `${hanging.url}/hook` } });
  await other.when(() => hanging.requests.length > 0);
  expect(await run.ouroboros('run', '--max-iterations', '2')).toContain('Alerts go to ntfy, with a digest every 4h.');
  const launch = run.launch();
  expect(statSync(home.inside(() => watchPath(launch, 'variables'))).mode & 0o777).toBe(0o600);
  await run.reached('second');
  await run.when(() => phone.requests.length > 0 && home.inside(() => readWatch(launch)).outbox.waiting.length === 0);

  await home.end();
  const tries = hanging.requests.length;
  writeFiles(run.root, { '.env': `NTFY_URL=${phone.url}/edited\n` });
  await run.ouroboros('up');
  run.open('second');
  await run.when(() => !home.inside(watches).some(({ runId }) => runId === launch.runId));
  await until(() => hanging.requests.length > tries);

  expect(phone.titles()).toEqual(['project/run: stuck at #1', 'project/run: stopped at its iteration limit']);
  expect(phone.requests.map(({ url }) => url)).toEqual(['/hush-topic', '/hush-topic']);
  expect(phone.requests[0].body).toContain('Critic: I read NTFY_URL=[NTFY_URL]');
  expect(phone.requests[1].body).toContain('2 iterations');
  expect(run.git('log', '-p')).not.toContain('hush-topic');
  await home.end();
  // A turn's folder keeps what the agent printed, as it printed it.
  const leaks = readdirSync(home.folder, { recursive: true })
    .filter((path) => !path.includes('/turns/') && statSync(join(home.folder, path)).isFile())
    .filter((path) => readFileSync(join(home.folder, path)).includes('hush-topic'));
  expect(leaks).toEqual([]);
});
