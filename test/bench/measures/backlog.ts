import { playOuroboros, playPeer } from '../backlog/play.ts';
import { backlogScript } from '../backlog/script.ts';
import { PEERS } from '../loops/peers.ts';
import { couldNotRun } from '../loops/process.ts';

/** The loops play one after another, since four agents at once keep two cores busy. */
export async function measure({ quick }) {
  const script = backlogScript(quick);
  const own = await playOuroboros(script);
  const peers = {};
  for (const name of Object.keys(PEERS))
    peers[name] = await playPeer(script, name).catch((error) => ({ failure: couldNotRun(name, error) }));
  if (!own.killed || !peers.bash.isWhole) throw new Error(`It did not play out: ${JSON.stringify({ own, peers })}`);

  function row(label, read, rest) {
    const others = Object.entries(peers).map(([name, score]) => [name, score.failure ?? read(score)]);
    return { label, value: read(own), others: Object.fromEntries(others), ...rest };
  }
  const speed = (label, waitMs, atLeast) =>
    row(label, ({ ms, isWhole }) => (isWhole ? (peers.bash.ms - waitMs) / (ms - waitMs) : 'unfinished'), {
      unit: 'x',
      ...(own.isWhole && { atLeast }),
    });
  return [
    row(`Good changes, of ${script.tasks.length}`, ({ good }) => good, { atLeast: script.tasks.length }),
    row('Broken changes', ({ broken }) => broken),
    row('Time', ({ ms }) => ms / 1000, { unit: 's' }),
    speed('Speed against bash', 0, 1.8),
    speed("The same, less the limit's wait", script.limitMs, 2.5),
  ];
}
