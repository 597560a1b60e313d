import { setTimeout as sleep } from 'node:timers/promises';
import { identify } from '../../activities/store/process-identity.ts';
import { log, withLog } from '../log.ts';
import type { ServerBinary } from '../server/binary.ts';
import { markDatabaseUsable, prepareDatabase } from '../server/database.ts';
import { reservePorts } from '../server/ports.ts';
import { READY_BANNER, spawnServer } from '../server/spawn.ts';
import { causeOfDeath, keepAlive, type Session, setFault, updateRecord } from './session.ts';

const START_LIMIT_MS = 60_000;

/** Keeps the embedded server running. If it cannot start at all, the host ends with the cause. */
export function keepServer(session: Session, binary: ServerBinary): Promise<void> {
  let hasServed = false;
  let failedStarts = 0;
  return keepAlive(session, 'server', async () => {
    const cause = await serve(session, binary, () => {
      hasServed = true;
    }).catch((error: Error) => error.message);
    // Another program can take a port between our look and the server's.
    const mayPass = cause.includes('address already in use') && ++failedStarts < 4;
    if (!hasServed && !mayPass) session.ending.abort(new Error(`The Temporal server did not start: ${cause}`));
    return cause;
  });
}

async function serve(session: Session, binary: ServerBinary, onReady: () => void): Promise<string> {
  const ports = await reservePorts();
  session.ending.signal.throwIfAborted();
  const database = prepareDatabase(binary);
  const { started: child, written } = withLog('server', (fd) => spawnServer(binary.path, database, ports, fd));
  const death = causeOfDeath(child, written);
  try {
    updateRecord(session, { server: child.pid ? identify(child.pid) : null });
    child.stdin?.on('error', () => {}).end('go\n');
    // Its own word, not an open port, which could be another server's.
    for (const deadline = performance.now() + START_LIMIT_MS; !READY_BANNER.test(written()); ) {
      const cause = await Promise.race([death, sleep(15)]);
      if (cause) return cause;
      if (performance.now() > deadline) return 'it was not ready after a minute';
    }
    session.ending.signal.throwIfAborted();
    markDatabaseUsable(binary);
    const address = `127.0.0.1:${ports.grpc}`;
    const uiUrl = `http://127.0.0.1:${ports.ui}`;
    setFault(session, 'server', undefined);
    updateRecord(session, {
      cluster: { address, namespace: 'default', uiUrl, embedded: true, searchAttributes: true },
    });
    log('info', 'Server ready', { address, pid: child.pid, version: binary.serverVersion });
    onReady();
    return await death;
  } finally {
    child.kill('SIGKILL');
    await death;
    updateRecord(session, { cluster: null, server: null });
  }
}
