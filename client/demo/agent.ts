// The demo's agent: a program that plays every role from a script, and calls no model.
import { writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SCRIPT } from './script.ts';

const { OUROBOROS_ROLE: role, OUROBOROS_ITERATION: iteration } = process.env;
const scene = SCRIPT[Number(iteration) - 1];
if (!scene) throw new Error(`The demo's script has no iteration ${iteration}.`);

await text(process.stdin);
// Slow enough to be read as it goes by.
await sleep(role === 'actor' ? 700 : 200);
if (role === 'actor') for (const [path, content] of Object.entries(scene.files)) writeFileSync(path, content);
console.log(role === 'actor' ? scene.report : JSON.stringify(role === 'critic' ? scene.critic : scene.scribe));
