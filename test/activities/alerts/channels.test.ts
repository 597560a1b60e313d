import { expect, test } from 'vitest';
import { describeNotifications } from '../../../activities/alerts/channels.ts';
import { alertVariables } from '../../../activities/alerts/variables.ts';
import { defaultConfig } from '../../../core/config/schema.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

const NTFY_URL = 'http://127.0.0.1/hush';

test.each([
  ['auto', {}, true, 'Alerts are off. For them, set PO_USER and PO_TOKEN, or NTFY_URL, or OUROBOROS_WEBHOOK_URL'],
  ['auto', { PO_USER: 'hush', PO_TOKEN: 'hush', NTFY_URL }, true, 'Alerts go to Pushover, with a digest every 4h.'],
  ['auto', { PO_USER: 'hush', NTFY_URL }, true, 'Alerts go to ntfy'],
  ['auto', { PO_USER: 'hush' }, false, 'Set PO_TOKEN'],
  ['auto', { NTFY_URL: 'hush' }, false, 'NTFY_URL is not a URL'],
  ['auto', { NTFY_URL: 'http://127.0.0.1/' }, false, 'NTFY_URL names no topic'],
  ['auto', { NTFY_URL, NTFY_TOKEN: 'hush\nhush' }, false, 'NTFY_TOKEN has a space'],
  ['webhook', { NTFY_URL }, false, 'Set OUROBOROS_WEBHOOK_URL'],
  ['none', { NTFY_URL }, true, 'report.notify is none'],
])('notify: %s with %j is described without its values', (notify, env, ok, text) => {
  const config = { report: { ...defaultConfig().report, notify } };

  const described = describeNotifications(config, env, scratchFolder());

  expect(described).toEqual({ ok, text: expect.stringContaining(text) });
  expect(described.text).not.toContain('hush');
});

test('.env gives only the channels’ variables, yields to the environment, and cannot move Pushover', () => {
  const root = scratchFolder();
  const lines = ['# Phone', 'export PO_USER="user"', 'PO_TOKEN=old', 'NTFY_URL=x', 'OUROBOROS_PUSHOVER_URL=y', 'DB=z'];
  writeFiles(root, { '.env': `\ufeff${lines.join('\r\n')}`, 'python/.env/pyvenv.cfg': '' });

  expect(alertVariables({ PO_TOKEN: 'new', NTFY_URL: '' }, root)).toEqual({ PO_USER: 'user', PO_TOKEN: 'new' });
  expect(alertVariables({ NTFY_URL }, `${root}/python`)).toEqual({ NTFY_URL });
});
