import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stopHost } from '../../worker/host/state.ts';
import { findServerBinary } from '../../worker/server/binary.ts';
import { leftOut } from './programs.ts';

/** Finds or installs the Temporal server once, as the product does, and shuts out the developer's own settings. */
export default async function setup({ provide, config }) {
  const { path } = await findServerBinary(null, console.log);
  for (const name of Object.keys(process.env)) {
    if (/^TEMPORAL_|^OUROBOROS_(ROLE|RUN|ITERATION|METRICS_ADDRESS)$/.test(name)) delete process.env[name];
    if (/^(PO_(USER|TOKEN)|NTFY_(URL|TOKEN)|OUROBOROS_(WEBHOOK|PUSHOVER)_URL)$/.test(name)) delete process.env[name];
  }
  // Reading these can double the time that Node takes to start, and only the other suites download anything.
  if (config.include.includes('test/**/*.test.ts')) delete process.env.NODE_EXTRA_CA_CERTS;
  process.env.OUROBOROS_TEMPORAL_BIN = path;
  process.env.OUROBOROS_KEEP_AWAKE = '0';
  process.env.TEMPORAL_CONFIG_FILE = '/dev/null';

  // End-to-end tests share this home, and so one host, which the first of them starts.
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'ouroboros-test-home-')));
  provide('sharedHome', home);
  return async () => {
    process.env.OUROBOROS_HOME = home;
    await stopHost();
    await rm(home, { recursive: true, force: true, maxRetries: 10 });
    for (const line of await leftOut()) console.warn(line);
  };
}
