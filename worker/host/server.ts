import { setTimeout as sleep } from 'node:timers/promises';
import { identify } from '../../activities/store/process-identity.ts';
import { liveRuns } from '../../activities/store/runs.ts';
import { messageOf } from '../../core/errors.ts';
import { log, withLog } from '../log.ts';
import type { ServerBinary } from '../server/binary.ts';
import { damageIn, markDatabaseUsable, prepareDatabase, setAsideIfDamaged } from '../server/database.ts';
import { unchangedPath } from '../server/kept-binary.ts';
import { reservePorts } from '../server/ports.ts';
import { READY_BANNER, spawnServer } from '../server/spawn.ts';
import { causeOfExit, type HostContext, keepAlive, setFault, tryOrLog, updateRecord } from './context.ts';

const START_LIMIT_MS = 60_000;
const DAMAGE_POLL_MS = 2000;

/** Keeps the embedded server running. If it cannot start and no run waits for it, the host ends with the cause. */
export function keepServer(host: HostContext, binary: ServerBinary): Promise<void> {
  let hasServed = false;
  let failedStarts = 0;
  return keepAlive(host, 'server', async (onReady) => {
    const cause = await runServer(host, binary, () => {
      hasServed = true;
      onReady();
    }).catch(messageOf);
    const wasDamaged = setAsideIfDamaged(cause);
    // Another program can take a port between our check and the server's bind.
    const mayRetry = (wasDamaged || cause.includes('address already in use')) && ++failedStarts < 4;
    if (!hasServed && !mayRetry && liveRuns().length === 0)
      host.ending.abort(new Error(`The Temporal server did not start: ${cause}`));
    return cause;
  });
}

async function runServer(host: HostContext, binary: ServerBinary, onReady: () => void): Promise<string> {
  const ports = await reservePorts();
  host.ending.signal.throwIfAborted();
  const database = prepareDatabase(binary);
  const { started: child, written } = withLog('server', (fd) =>
    spawnServer(unchangedPath(binary), database, ports, fd),
  );
  const exited = causeOfExit(child, written);
  try {
    updateRecord(host, { server: child.pid ? identify(child.pid) : null });
    child.stdin?.on('error', () => {}).end('go\n');
    // Wait for its banner: an open port could be another server's.
    for (const deadline = performance.now() + START_LIMIT_MS; !READY_BANNER.test(written()); ) {
      const cause = (await Promise.race([exited, sleep(15)])) ?? damageIn(written());
      if (cause) return cause;
      if (performance.now() > deadline) return 'it was not ready after a minute';
    }
    host.ending.signal.throwIfAborted();
    markDatabaseUsable(binary);
    const address = `127.0.0.1:${ports.grpc}`;
    const uiUrl = `http://127.0.0.1:${ports.ui}`;
    setFault(host, 'server', undefined);
    setFault(host, 'cluster', undefined);
    updateRecord(host, {
      cluster: { address, namespace: 'default', uiUrl, embedded: true, searchAttributes: true },
    });
    log('info', 'Server ready', { address, pid: child.pid, version: binary.serverVersion });
    onReady();
    // Damage in a page that the start did not read fails every query of it, and the server stays up.
    return await new Promise((resolve) => {
      const poll = setInterval(tryOrLog, DAMAGE_POLL_MS, () => {
        const damage = damageIn(written());
        if (damage) resolve(damage);
      });
      void exited.then(resolve).then(() => clearInterval(poll));
    });
  } finally {
    child.kill('SIGKILL');
    await exited;
    updateRecord(host, { cluster: null, server: null });
  }
}
