import { expect, test, vi } from 'vitest';
import { amendLaunch } from '../../../activities/store/launch.ts';
import { ui } from '../../../client/commands/ui.ts';
import { madeUpRun, printedBy } from '../../support/watching.ts';

test('with no host up, ui says what starts one', async () => {
  madeUpRun().host.down();
  await expect(ui('night')).rejects.toThrow('"ouroboros up" starts it');
});

test("a shared cluster's UI needs no host, but must be named", async () => {
  const { run, launch, append, host } = madeUpRun({ iterations: 0 });
  host.down();
  amendLaunch(launch, { cluster: 'temporal.example:7233' });
  const temporal = { address: 'temporal.example:7233', namespace: 'team', workflowId: 'a/b', uiUrl: null };
  append({ ...(await run.read()).view, type: 'launched', temporal });
  vi.stubEnv('OUROBOROS_UI_URL', '');
  await expect(ui('night')).rejects.toThrow('Set OUROBOROS_UI_URL');
  vi.stubEnv('OUROBOROS_UI_URL', 'https://ui.example/');
  expect(await printedBy(() => ui('night'))).toBe('https://ui.example/namespaces/team/workflows/a%2Fb\n');
});
