import { runChaos } from '../../chaos/chaos.ts';
import { median } from '../samples.ts';

export async function measure({ quick }) {
  const { faults, problems, resumeMs } = await runChaos({ seed: 1, faults: quick ? 3 : 40, special: [] });
  if (problems.length > 0) throw new Error(problems.join('\n'));
  const beside = [`${resumeMs.length} of ${faults} faults timed`];
  return [{ label: 'The host back, to work resuming', value: median(resumeMs), unit: 'ms', beside }];
}
