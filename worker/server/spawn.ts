import { type ChildProcess, spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { SEARCH_ATTRIBUTES } from '../cluster/cluster.ts';
import { hostEnvironment } from '../host/environment.ts';
import type { Ports } from './ports.ts';

/** What the server prints once it takes requests. */
export const READY_BANNER = /^(Temporal )?Server: /m;

const SETTINGS = {
  // The default rate limit costs every activity 100 ms.
  'history.transferProcessorMaxPollRPS': 1000,
  // By default no timer, and so no retry, takes less than a second.
  'history.timerProcessorMaxTimeShift': '10ms',
  // There is one worker, and with one partition each of its polls sees every task.
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  'system.enableActivityEagerExecution': true,
  'frontend.enableServerVersionCheck': false,
};

/**
 * Spawns the server, held back until a line arrives on its stdin. The host records its pid first, so even a
 * host killed in between leaves no server on the database that the next one does not know of.
 */
export function spawnServer(binary: string, database: string, ports: Ports, log: number): ChildProcess {
  const args = [
    ['server', 'start-dev', '--db-filename', database, '--sqlite-pragma', 'journal_mode=WAL'],
    ['--ip', '127.0.0.1', '--port', String(ports.grpc), '--ui-port', String(ports.ui), '--log-format', 'json'],
    // By default it logs nothing, not even that its database is damaged.
    ['--log-level', 'error'],
    // These count only for a new database. The worker registers any that an older one lacks.
    ...SEARCH_ATTRIBUTES.map((name) => ['--search-attribute', `${name}=Keyword`]),
    ...Object.entries(SETTINGS).map(([key, value]) => ['--dynamic-config-value', `${key}=${JSON.stringify(value)}`]),
  ].flat();
  // Not execa, which would add 7 MB to the waiting host.
  return spawn('/bin/sh', ['-c', 'read -r go && exec "$@"', 'sh', binary, ...args], {
    cwd: dirname(database),
    env: hostEnvironment(),
    detached: true,
    stdio: ['pipe', log, log],
  });
}
