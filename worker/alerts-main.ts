// Sends alerts while the worker, which usually does, keeps ending. It ends with its input, which the host holds.
import { watchSchedules } from './schedules/watch-schedules.ts';
import { startWatcher } from './watcher.ts';

process.title = 'ouroboros-alerts';
startWatcher();
watchSchedules();
process.stdin.resume().on('end', () => process.exit(0));
