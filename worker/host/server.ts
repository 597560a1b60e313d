import { setTimeout as sleep } from 'node:timers/promises';
import { identify } from '../../activities/store/process-identity.ts';
import { log, withLog } from '../log.ts';
import type { ServerBinary } from '../server/binary.ts';
import { markDatabaseUsable, prepareDatabase } from '../server/database.ts';
import { reservePorts } from '../server/ports.ts';
import { READY_BANNER, spawnServer } from '../server/spawn.ts';
import { causeOfExit, type HostContext, keepAlive, setFault, updateRecord } from './context.ts';

const START_LIMIT_MS = 60_000;

/** Keeps the embedded server running. If it cannot start at all, the host ends with the cause. */
export function keepServer(host: HostContext, binary: ServerBinary): Promise<void> {
  let hasServed = false;
  let failedStarts = 0;
  return keepAlive(host, 'server', async () => {
    const cause = await runServer(host, binary, () => {
      hasServed = true;
    }).catch((error: Error) => error.message);
    // Another program can take a port between our check and the server's bind.
    const mayRetry = cause.includes('address already in use') && ++failedStarts < 4;
    if (!hasServed && !mayRetry) host.ending.abort(new Error(`The Temporal server did not start: ${cause}`));
    return cause;
  });
}

async function runServer(host: HostContext, binary: ServerBinary, onReady: () => void): Promise<string> {
  const ports = await reservePorts();
  host.ending.signal.throwIfAborted();
  const database = prepareDatabase(binary);
  const { started: child, written } = withLog('server', (fd) => spawnServer(binary.path, database, ports, fd));
  const exited = causeOfExit(child, written);
  try {
    updateRecord(host, { server: child.pid ? identify(child.pid) : null });
    child.stdin?.on('error', () => {}).end('go\n');
    // Wait for its banner: an open port could be another server's.
    for (const deadline = performance.now() + START_LIMIT_MS; !READY_BANNER.test(written()); ) {
      const cause = await Promise.race([exited, sleep(15)]);
      if (cause) return cause;
      if (performance.now() > deadline) return 'it was not ready after a minute';
    }
    host.ending.signal.throwIfAborted();
    markDatabaseUsable(binary);
    const address = `127.0.0.1:${ports.grpc}`;
    const uiUrl = `http://127.0.0.1:${ports.ui}`;
    setFault(host, 'server', undefined);
    updateRecord(host, {
      cluster: { address, namespace: 'default', uiUrl, embedded: true, searchAttributes: true },
    });
    log('info', 'Server ready', { address, pid: child.pid, version: binary.serverVersion });
    onReady();
    return await exited;
  } finally {
    child.kill('SIGKILL');
    await exited;
    updateRecord(host, { cluster: null, server: null });
  }
}
