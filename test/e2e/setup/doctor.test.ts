import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { HARNESS_NAMES } from '../../../activities/agents/harness/registry.ts';
import { readConfig } from '../../../activities/launch/user-files.ts';
import { parseConfig } from '../../../core/config/parse.ts';
import { scratchHome } from '../../support/host.ts';
import { CHARTER, night } from '../../support/night.ts';
import { writeFiles } from '../../support/scratch.ts';
import { bareMachine } from './bare.ts';

const at = (level, { findings }) =>
  findings.filter((each) => each.level === level).map(({ check, message }) => `${check}: ${message}`);

test('doctor gives the resolved config and criteria, who pays and its advice, and starts nothing', async () => {
  const run = night({
    home: scratchHome(),
    env: { ...bareMachine({ claude: 'exit 1' }), NTFY_URL: '' },
    charter: CHARTER.replace('finished\n', 'finished\n  - check: `true`\n  - timeout: 20m\n- [ ] Add a parser\n'),
    config: {
      roles: { actor: { harness: 'codex', command: null, fallback: ['claude'] } },
      stop: { after: '8h', max_usage: '80%' },
      limits: { backoff: ['0.5s', '1m'], grace: '15s' },
      checks: ['true'],
      metric: 'echo 1',
      report: { notify: 'ntfy' },
    },
  });

  const found = JSON.parse(await run.ouroboros('preflight', '--json'));

  expect(found).toMatchObject({
    ok: true,
    config: { retention: 14 * 86_400, stop: { after: 8 * 3600, max_usage: 0.8 }, limits: { backoff: [0.5, 60] } },
    criteria: [
      { id: 'gap-work-finished', check: { run: 'true', timeout: 1200 } },
      { text: 'Add a parser', check: null },
    ],
    roles: { actor: [{ harness: 'claude' }] },
  });
  const again = parseConfig(JSON.stringify(found.config), { file: 'doctor', harnesses: HARNESS_NAMES });
  expect(again.config).toEqual(readConfig(run.root).config);
  expect(at('ok', found)).toContain('harness: claude 2.1.358 is ready, paid by your Claude subscription.');
  expect(at('note', found).join('\n')).toMatch(
    /^charter: .ouroboros\/goal.md:10: "Add a parser" is a task.*\nharness: "codex" is not on PATH.*Going on with claude.*\nservice: .*\nnotifications: .*NTFY_URL/,
  );
  expect(at('ok', found).join('\n')).toMatch(/^server: A run starts Temporal \d/m);
  expect(existsSync(run.home.folder)).toBe(false);
});

test('doctor and run give all faults at once, and the same ones', async () => {
  const run = night({
    home: scratchHome(),
    env: bareMachine({ claude: 'exit 1', loggedIn: false }),
    config: null,
    charter: '# Goal\n',
  });
  writeFiles(run.root, { 'notes.txt': 'Mine.\n' });

  const [text, json, launch] = [
    await run.attempt(['doctor']),
    await run.attempt(['doctor', '--json']),
    await run.attempt(['run']),
  ];

  const faults = JSON.parse(json.stdout).findings.filter(({ level }) => level === 'fault');
  expect(faults.map(({ check }) => check)).toEqual(['git', 'charter', 'harness']);
  expect(launch.stderr).toBe(`error: ${faults.map(({ message }) => message).join('\n\n')}`);
  expect(text.stdout).toMatch(/^fault +git .*notes.txt.*"claude auth login".*3 faults to fix/s);
  expect([text, json, launch].map(({ exitCode }) => exitCode)).toEqual([1, 1, 2]);
  expect(await run.attempt(['doctor', '--for', 'ever'])).toMatchObject({ exitCode: 2, stdout: '' });
});

test('a bad config hides neither the charter’s fault nor a cluster that does not answer', async () => {
  const silent = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  const env = { ...bareMachine(), TEMPORAL_ADDRESS: `127.0.0.1:${silent.address().port}` };
  const run = night({ home: scratchHome(), env, config: { stop: { max_iteration: 3 } }, charter: '# Goal\n' });

  const found = JSON.parse((await run.attempt(['doctor', '--json'])).stdout);

  expect(found).toMatchObject({ ok: false, config: null, criteria: null });
  expect(at('fault', found).join('\n')).toMatch(
    /^config: .*"max_iterations"\?\ncharter: .*\nserver: Cannot reach Temporal/,
  );
});
