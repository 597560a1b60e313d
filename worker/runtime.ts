import { DefaultLogger, Runtime, type TelemetryOptions } from '@temporalio/worker';
import { messageOf } from '../core/errors.ts';
import { log } from './log.ts';

/** Sends the SDK's logs to ours, and serves its metrics where asked to. Call it before any worker is made. */
export function installRuntime(): void {
  const bindAddress = process.env.OUROBOROS_METRICS_ADDRESS;
  try {
    install(bindAddress ? { prometheus: { bindAddress } } : undefined);
  } catch (error) {
    // A taken port must not stop the runs.
    log('warn', 'Going on without metrics', { bindAddress, error: messageOf(error) });
    install(undefined);
  }
}

function install(metrics: TelemetryOptions['metrics']): void {
  Runtime.install({
    logger: new DefaultLogger('INFO', ({ level, message, meta }) => log(level.toLowerCase(), message, meta)),
    // The native core writes its own lines: forwarding them wakes an idle worker a hundred times a second.
    telemetryOptions: { logging: { filter: { core: 'WARN', other: 'ERROR' }, console: { format: 'json' } }, metrics },
  });
}
