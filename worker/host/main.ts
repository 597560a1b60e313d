// The background host. It loads no Temporal package, which keeps it small all night.
import { json } from 'node:stream/consumers';
import { type HostPlan, runHost } from './run.ts';

process.exit(await runHost((await json(process.stdin)) as HostPlan));
