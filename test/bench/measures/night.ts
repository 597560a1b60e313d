import { PEERS } from '../loops/peers.ts';
import { couldNotRun } from '../loops/process.ts';
import { prepareOuroboros, preparePeer } from '../night/play.ts';
import { nightScript } from '../night/script.ts';
import { median } from '../samples.ts';
import { figure } from '../table.ts';

const OURS = [
  { loop: 'now', build: 'now' },
  { loop: 'twoRoles', build: 'now', config: { scribe: 'critic' } },
  { loop: 'released', build: 'released' },
];

export async function measure({ quick }) {
  const script = nightScript(quick);
  const scores = [];
  // Each of ours starts first once, while nothing else is running.
  for (const first of quick ? [0] : OURS.keys())
    scores.push(...(await playNight(script, [...OURS.slice(first), ...OURS.slice(0, first)])));

  /** Ouroboros is never helped, so it has the same nights in every row. */
  function row(label, { helped, read, unit, describe }) {
    const values = {};
    const beside = [];
    for (const loop of [...OURS.map((each) => each.loop), ...Object.keys(PEERS)]) {
      const nights = scores.filter((score) => score.loop === loop && (score.helped ?? helped) === helped);
      const failure = nights.find((score) => score.failure)?.failure;
      values[loop] = failure ?? median(nights.map(read));
      if (!failure)
        beside.push(`${loop === 'twoRoles' ? '`scribe: critic`' : loop} ${nights.map(describe ?? read).join(', ')}`);
    }
    const { now, ...others } = values;
    return { label, value: now, unit, others, beside };
  }
  function yieldRow(label, count, helped) {
    const read = (score) => (100 * score[count].good) / script.tasks.length;
    const describe = (score) => `${score[count].good}${count === 'inTime' ? ending(score) : ''}`;
    return row(label, { helped, read, unit: '%', describe });
  }
  const seconds = (ms) => figure(ms / 1000, 's');
  return [
    { ...yieldRow(`Good changes in ${seconds(script.budgetMs)}`, 'inTime', false), atLeast: 90 },
    yieldRow('The same, peers helped', 'inTime', true),
    {
      ...yieldRow(`In ${seconds(script.perfectMs)}, peers helped`, 'atPace', true),
      atLeast: 80,
      targetFor: 'twoRoles',
    },
    row('Broken changes committed', { helped: true, read: ({ inTime }) => inTime.broken }),
  ];
}

/** The loops play together, but each starts only when the one before has begun its first turn. */
async function playNight(script, ours) {
  const entrants = [];
  for (const { loop, ...setup } of ours) entrants.push({ loop, play: await prepareOuroboros(script, setup) });
  for (const helped of [true, false]) {
    for (const loop of Object.keys(PEERS)) {
      const play = await preparePeer(script, loop, helped).catch((error) => () => Promise.reject(error));
      const orFailure = (begun) => play(begun).catch((error) => ({ failure: couldNotRun(loop, error) }));
      entrants.push({ loop, helped, play: orFailure });
    }
  }
  const playing = [];
  for (const { play, ...entrant } of entrants) {
    await new Promise((begun, failed) => {
      const scored = play(begun).then((score) => ({ ...entrant, ...score }));
      scored.then(begun, failed);
      playing.push(scored);
    });
  }
  return Promise.all(playing);
}

function ending({ inTime, endedAt, killed }) {
  const notes = [
    inTime.uncommitted > 0 && `${inTime.uncommitted} uncommitted`,
    endedAt ? `exited after the ${endedAt}` : !killed && 'never reached the kill',
  ].filter(Boolean);
  return notes.length > 0 ? ` (${notes.join(', ')})` : '';
}
