// Sends alerts while the worker, which usually does, keeps ending. It ends with its input, which the host holds.
import { startWatcher } from './watcher.ts';

process.title = 'ouroboros-alerts';
startWatcher();
process.stdin.resume().on('end', () => process.exit(0));
