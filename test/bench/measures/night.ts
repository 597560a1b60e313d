import { PEERS } from '../loops/peers.ts';
import { couldNotRun } from '../loops/process.ts';
import { prepareOuroboros, preparePeer } from '../night/play.ts';
import { nightScript } from '../night/script.ts';
import { figure } from '../table.ts';

export async function measure({ quick }) {
  const script = nightScript(quick);
  const entrants = [];
  for (const helped of [false, true]) {
    for (const name of Object.keys(PEERS)) {
      const play = await preparePeer(script, name, helped).catch((error) => () => Promise.reject(error));
      entrants.push({ name, helped, play });
    }
  }
  const [own, ...peers] = await Promise.all([
    prepareOuroboros(script)(),
    ...entrants.map(async ({ play, ...peer }) => ({
      ...peer,
      ...(await play().catch((error) => ({ failure: couldNotRun(peer.name, error) }))),
    })),
  ]);

  const share = ({ good }) => (100 * good) / script.tasks.length;
  function row(label, count, helped) {
    const notes = (score) => [
      `${score[count].good} good`,
      `${score[count].broken} broken`,
      ...(score[count].uncommitted > 0 ? [`${score[count].uncommitted} uncommitted`] : []),
      ...(count === 'inTime' ? ending(score) : []),
    ];
    const describe = (score) =>
      score.failure ?? `${score.name} ${figure(share(score[count]), '%')} (${notes(score).join(', ')})`;
    const beside = [notes(own).join(', '), ...peers.filter((peer) => peer.helped === helped).map(describe)];
    return { label, value: share(own[count]), unit: '%', beside };
  }
  const within = (ms) => `in ${figure(ms / 1000, 's')}`;
  return [
    { ...row(`Night yield, ${script.tasks.length} changes ${within(script.budgetMs)}`, 'inTime', false), atLeast: 90 },
    row('The same, peers with outside help', 'inTime', true),
    row(`With no slack, ${within(script.perfectMs)}; peers helped`, 'atPace', true),
  ];
}

function ending({ endedAt, killed }) {
  if (endedAt) return [`exited, last mishap: ${endedAt}`];
  return killed ? [] : ['never reached the kill'];
}
