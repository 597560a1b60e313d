import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { launchdAgent } from '../../../worker/service/definitions.ts';
import { scratchHome } from '../../support/host.ts';
import { has } from '../../support/programs.ts';
import { scratchFolder } from '../../support/scratch.ts';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.(service|plist)$/.test(name))
    .map((name) => join(folder, name));

test.runIf(has('systemd-analyze') || has('plutil'))(
  "the system's own checker accepts the service, for a home with awkward characters, and uninstall removes it",
  async () => {
    const user = scratchFolder();
    const lasting = { SSL_CERT_FILE: '/company/authority.pem', GIT_CONFIG_SYSTEM: '/company/gitconfig' };
    const variables = { ...lasting, HOME: user, XDG_CONFIG_HOME: '', TEMPORAL_API_KEY: 'planted-secret' };
    const home = scratchHome(variables, `my "100%" $HOME's`);

    for (const _time of ['first', 'again']) expect((await home.ouroboros(['service', 'install'])).exitCode).toBe(0);

    const [file] = filesIn(user);
    const text = readFileSync(file, 'utf8');
    expect(text).not.toContain('planted-secret');
    for (const path of Object.values(lasting)) expect(text).toContain(path);
    if (process.platform === 'darwin') {
      await execa('plutil', ['-lint', file]);
    } else {
      const env = { HOME: user, XDG_RUNTIME_DIR: scratchFolder() };
      const { all } = await execa('systemd-analyze', ['--user', 'verify', file], { env, all: true });
      expect(all).not.toContain('ouroboros');
      expect(text).toContain(`my \\"100%%\\" $$HOME's/bin/ouroboros" "up" "--foreground"`);
      expect(text).toContain('KillMode=process');
      expect(filesIn(user)).toContainEqual(expect.stringContaining('default.target.wants'));
    }
    expect((await execa('/bin/sh', [join(home.folder, 'bin/ouroboros'), 'down'])).stdout).toContain('not running');

    await home.ouroboros(['service', 'uninstall']);
    expect(filesIn(user)).toEqual([]);
  },
);

test('a launchd agent keeps paths as text', () => {
  const agent = launchdAgent({ name: 'ouroboros', command: ['/R&D/<bin>'], env: { PATH: '/a&b' }, log: '/log' });
  expect(agent).toContain('<array><string>/R&#38;D/&#60;bin&#62;</string></array>');
  expect(agent).toContain('<key>PATH</key><string>/a&#38;b</string>');
});
