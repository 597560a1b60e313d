import { expect, test, vi } from 'vitest';
import { alertContextOf } from '../../../activities/alerts/alert-context.ts';
import { sendAlerts } from '../../../activities/alerts/send-alerts.ts';
import { keptVariables, watches } from '../../../activities/store/alerts.ts';
import { amendLaunch } from '../../../activities/store/launch.ts';
import { watch } from '../../../client/commands/watch.ts';
import { unsentAlerts } from '../../../worker/watcher.ts';
import { endpoint } from '../../support/endpoint.ts';
import { blockOn, madeUpRun, printedBy } from '../../support/watching.ts';

const STOPPED = { type: 'stopped', reason: 'user' };

async function runWithPhone(answer, ending = 'acting') {
  const phone = await endpoint(answer);
  const run = madeUpRun({ ending });
  vi.stubEnv('NTFY_URL', `${phone.url}/hush-topic`);
  const command = (options = {}) => printedBy(() => watch('night', options));
  /** One of the worker's rounds. */
  function round() {
    const context = alertContextOf(run.launch, { served: true, awakeMs: 0 });
    return sendAlerts({ watched: run.launch, variables: keptVariables(run.launch), context, digest: false });
  }
  return { ...run, phone, command, round };
}

test('--test reports the service’s answer, and fails with it', async () => {
  const { command } = await runWithPhone((_, count) => (count === 1 ? {} : { status: 403, body: 'forbidden' }));

  expect(await command({ test: true })).toBe('Sent a test message: ntfy answered 200.\n');
  await expect(command({ test: true })).rejects.toThrow('not delivered: ntfy answered 403: forbidden');
  vi.stubEnv('NTFY_URL', '');
  await expect(command({ test: true })).rejects.toThrow('Alerts are off. For them, set PO_USER');
});

test('--once tells of a host that is down, each thing once, and --console uses nothing up', async () => {
  const { command, phone, host } = await runWithPhone();
  host.down();

  expect(await command({ once: true, console: true })).toMatch(/needs you\nThe run was cut off.*night: digest/s);
  expect(phone.requests).toEqual([]);
  const said = await Promise.all([watch('night', { once: true }), command({ once: true })]);

  expect(said[1]).toContain('ntfy answered 200');
  expect(phone.titles()).toEqual(['needs you', 'digest', 'digest'].map((words) => `invoices/night: ${words}`));
  expect(watches()).toEqual([]);
});

test('--console follows a run to its end, with no channel', async () => {
  const { command, append } = await runWithPhone();
  vi.stubEnv('NTFY_URL', '');
  const printing = command({ console: true });
  await vi.waitUntil(() => process.stdout.write.mock.calls.length > 0);

  append(STOPPED);

  expect(await printing).toMatch(/night: digest\n.*night: stopped on request\n/s);
});

test('a launch’s last digest goes out though the next has begun, and then its keys are removed', async () => {
  const { command, round, append, phone, run } = await runWithPhone();
  expect(await command()).toContain('Watching "night". Alerts go to ntfy');
  const { chains, stops, repository } = (await run.read()).view;

  append(STOPPED, { type: 'launched', launch: 'next', run: 'night', repository, chains, stops });
  await round();

  expect(phone.titles()).toEqual(['invoices/night: stopped on request']);
  expect(watches()).toEqual([]);
});

test('an address that is gone is left alone until it is set again, and applied settings are followed', async () => {
  const { command, round, append, phone, launch } = await runWithPhone((_, count) => ({
    status: count === 1 ? 404 : 200,
  }));
  const notify = (name) =>
    amendLaunch(launch, { config: { ...launch.config, report: { ...launch.config.report, notify: name } } });
  const meet = (reason) => {
    append(blockOn(reason, { count: 3 }));
    return round();
  };
  await command();

  expect([await meet('auth'), await meet('credits')]).toMatchObject([{ kind: 'gone' }, null]);
  await command();
  notify('none');
  expect(await meet('limit')).toBeNull();
  notify('auto');
  await meet('missing');

  expect(phone.requests.map(({ body }) => body.split('.')[0])).toEqual([
    'claude is not logged in',
    'claude could not be started',
  ]);
});

test('the host is needed while a last digest waits for its retry, but the machine may sleep', async () => {
  const { command, round, append } = await runWithPhone(() => ({ status: 503 }));
  await command();
  append(STOPPED);
  expect(unsentAlerts()).toEqual({ total: 1, untried: 1 });

  expect([await round(), await round()]).toMatchObject([{ kind: 'later' }, null]);

  expect(unsentAlerts()).toEqual({ total: 1, untried: 0 });
});
