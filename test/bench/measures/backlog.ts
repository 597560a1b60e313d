import { playOuroboros, playPeer } from '../backlog/play.ts';
import { backlogScript } from '../backlog/script.ts';
import { PEERS } from '../loops/peers.ts';
import { couldNotRun } from '../loops/process.ts';
import { figure } from '../table.ts';

/** The loops play one after another, since four agents at once keep two cores busy. */
export async function measure({ quick }) {
  const script = backlogScript(quick);
  const own = await playOuroboros(script);
  const peers = {};
  for (const name of Object.keys(PEERS))
    peers[name] = await playPeer(script, name).catch((error) => ({ failure: couldNotRun(name, error) }));
  if (!own.killed || !peers.bash.isWhole) throw new Error(`It did not play out: ${JSON.stringify({ own, peers })}`);

  const seconds = (ms) => figure(ms / 1000, 's');
  const counts = ({ good, broken, ms }) => `${good} good, ${broken} broken, in ${seconds(ms)}`;
  const changes = {
    label: `Good changes of ${script.tasks.length}, ${script.parallel} at once`,
    value: own.good,
    unit: 'changes',
    atLeast: script.tasks.length,
    beside: [counts(own), ...Object.entries(peers).map(([name, score]) => score.failure ?? `${name} ${counts(score)}`)],
  };
  function speed(label, waitMs, atLeast) {
    const [bash, ours] = [peers.bash.ms - waitMs, own.ms - waitMs];
    return { label, value: bash / ours, unit: 'x', atLeast, beside: [`${seconds(ours)}; bash ${seconds(bash)}`] };
  }
  if (!own.isWhole) return [changes];
  return [
    changes,
    speed("Against bash, less the limit's wait", script.limitMs, 2.5),
    speed("Against bash, with the limit's wait", 0, 1.8),
  ];
}
