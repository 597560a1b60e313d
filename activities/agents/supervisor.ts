// The entry point of a turn's supervisor process.

import { runSupervisor } from '../process/supervisor/main.ts';
import { adapterFor } from './harness/registry.ts';

process.exit(await runSupervisor(adapterFor));
