// The demo's agent: a program that plays every role from a script, and calls no model.
import { writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SCRIPT } from './script.ts';

const { OUROBOROS_ROLE: role, OUROBOROS_ITERATION: iteration } = process.env;
const step = SCRIPT[Number(iteration) - 1];
if (!step) throw new Error(`The demo's script has no iteration ${iteration}.`);

await text(process.stdin);
// Slow enough to read.
await sleep(role === 'actor' ? 700 : 200);
if (role === 'actor') for (const [path, content] of Object.entries(step.files)) writeFileSync(path, content);
console.log(role === 'actor' ? step.report : JSON.stringify(role === 'critic' ? step.critic : step.scribe));
