import { findServerBinary } from '../../worker/server/binary.ts';

/** Finds or installs the Temporal server once, as the product does, and shuts out the developer's own settings. */
export default async function setup() {
  const { path } = await findServerBinary(null, console.log);
  for (const name of Object.keys(process.env)) {
    if (/^TEMPORAL_|^OUROBOROS_(ROLE|RUN|ITERATION|METRICS_ADDRESS)$/.test(name)) delete process.env[name];
  }
  process.env.OUROBOROS_TEMPORAL_BIN = path;
  process.env.OUROBOROS_KEEP_AWAKE = '0';
  process.env.TEMPORAL_CONFIG_FILE = '/dev/null';
}
