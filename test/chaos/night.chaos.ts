import { expect, inject, test } from 'vitest';
import { writeWhole } from '../../activities/store/files.ts';
import { runChaos } from './chaos.ts';

const { seed, faults, minutes, json, mayMount } = inject('chaos');

test(`two runs and a backlog come through up to ${faults} faults (seed ${seed})`, async () => {
  const evidence = `.cache/chaos/seed-${seed}`;
  const result = await runChaos({ seed, faults, minutes, mayMount, evidence, log: console.log });

  writeWhole(json, `${JSON.stringify(result, null, 2)}\n`);
  console.log(`\n${result.faults} faults, ${result.iterations} iterations, ${result.problems.length} problems.`);
  for (const [name, count] of Object.entries(result.byKind)) console.log(`${String(count).padStart(5)} ${name}`);
  for (const name of result.leftOut)
    console.log(`Left out: ${name}. It needs Linux, root, loop devices and mkfs.ext4.`);
  if (result.medianResumeMs !== null) {
    const seconds = (result.medianResumeMs / 1000).toFixed(1);
    console.log(`Work resumed ${seconds} s after the host came back (median of ${result.resumeMs.length}).`);
  }
  expect(result.problems).toEqual([]);
});
