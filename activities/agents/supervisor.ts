// The entry point of a turn's supervisor process.

import { FLOW_RUNNER, flowProgram } from '../process/flow/program.ts';
import { runSupervisor } from '../process/supervisor/main.ts';
import { adapterFor } from './harness/registry.ts';

process.exit(await runSupervisor((name) => (name === FLOW_RUNNER ? flowProgram : adapterFor(name))));
