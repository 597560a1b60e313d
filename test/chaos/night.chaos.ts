import { expect, inject, test } from 'vitest';
import { writeWhole } from '../../activities/store/files.ts';
import { runChaos } from './chaos.ts';

const { seed, faults, minutes, json } = inject('chaos');

test(`three runs come through up to ${faults} faults (seed ${seed})`, async () => {
  const result = await runChaos({ seed, faults, minutes, evidence: '.cache/chaos', log: console.log });

  writeWhole(json, `${JSON.stringify(result, null, 2)}\n`);
  console.log(`\n${result.faults} faults, ${result.iterations} iterations, ${result.problems.length} problems.`);
  if (result.medianResumeMs !== null) {
    const seconds = (result.medianResumeMs / 1000).toFixed(1);
    console.log(`Work resumed ${seconds} s after the host came back (median of ${result.resumeMs.length}).`);
  }
  expect(result.problems).toEqual([]);
});
