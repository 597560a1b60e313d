import { ROLES } from '../../../core/chain.ts';
import { PAUSE_MS } from '../agents/instant.ts';
import { onBothBuilds, sideBySide } from '../builds.ts';
import { timeIterations } from '../iterations.ts';
import { median } from '../samples.ts';
import { makeSite } from '../site.ts';
import { figure } from '../table.ts';

export async function measure({ quick }) {
  return sideBySide(await onBothBuilds((home) => rowsOn(home, quick)));
}

async function rowsOn(home, quick) {
  const instant = await timeIterations(makeSite(), home, { count: quick ? 3 : 21, pauseMs: 0 });
  const paused = await timeIterations(makeSite(), home, { count: quick ? 2 : 7, pauseMs: PAUSE_MS });
  const prompts = ROLES.map((role) => {
    const sizes = instant.turns.filter((turn) => turn.role === role).map(({ bytes }) => bytes);
    const beside = [`largest ${figure(Math.max(...sizes), 'bytes')}`];
    return { label: `The ${role}'s prompt`, value: median(sizes), unit: 'bytes', beside };
  });
  return [
    { ...instant.row, label: 'Overhead of a three-role iteration', atMost: 500 },
    { ...paused.row, label: `The same, with turns of ${PAUSE_MS} ms`, atMost: 500 },
    ...prompts,
  ];
}
