import { playOuroboros, playPeer } from '../backlog/play.ts';
import { backlogScript } from '../backlog/script.ts';
import { PEERS } from '../loops/peers.ts';
import { couldNotRun } from '../loops/process.ts';
import { median } from '../samples.ts';

/** The parallel loops play one after another, since four agents at once keep two cores busy. Bash's tries play together. */
export async function measure({ quick }) {
  const script = backlogScript(quick);
  const tries = Array.from({ length: quick ? 1 : 3 });
  const play = (name) => playPeer(script, name).catch((error) => ({ failure: couldNotRun(name, error) }));
  const scores = { now: [], bash: await Promise.all(tries.map(() => play('bash'))) };
  for (const _ of tries) {
    scores.now.push(await playOuroboros(script));
    for (const name of Object.keys(PEERS).filter((each) => each !== 'bash'))
      scores[name] = [...(scores[name] ?? []), await play(name)];
  }
  if (!scores.now.every(({ killed }) => killed) || !scores.bash.every(({ isWhole }) => isWhole))
    throw new Error(`It did not play out: ${JSON.stringify(scores)}`);

  function row(label, read, rest) {
    const cell = (played) => {
      const values = played.map((score) => score.failure ?? read(score));
      return values.find((value) => typeof value === 'string') ?? median(values);
    };
    const { now, ...others } = Object.fromEntries(Object.entries(scores).map(([name, each]) => [name, cell(each)]));
    return { label, value: now, others, ...rest };
  }
  const bashMs = median(scores.bash.map(({ ms }) => ms));
  const speed = (label, waitMs, atLeast) =>
    row(label, ({ ms, isWhole }) => (isWhole ? (bashMs - waitMs) / (ms - waitMs) : 'unfinished'), {
      unit: 'x',
      ...(scores.now.every(({ isWhole }) => isWhole) && { atLeast }),
    });
  const describe = ({ failure, good, ms }) => failure ?? `${good} in ${Math.round(ms / 1000)} s`;
  const beside = Object.entries(scores).map(([name, played]) => `${name} ${played.map(describe).join(', ')}`);
  return [
    row(`Good changes, of ${script.tasks.length}`, ({ good }) => good, { atLeast: script.tasks.length }),
    row('Broken changes', ({ broken }) => broken),
    row('Time', ({ ms }) => ms / 1000, { unit: 's', beside }),
    speed('Speed against bash', 0, 1.8),
    speed("The same, less the limit's wait", script.limitMs, 2.5),
  ];
}
