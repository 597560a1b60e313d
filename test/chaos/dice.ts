import { createHash } from 'node:crypto';

/** Choices that follow from the seed alone. */
export function diceOf(seed) {
  let throws = 0;
  const fraction = () => createHash('sha256').update(`${seed}/${throws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    fraction,
    chance: (odds) => fraction() < odds,
    between: (least, most) => Math.round(least + fraction() * (most - least)),
    pick: (choices) => choices[Math.floor(fraction() * choices.length)],
    shuffle: (items) =>
      items
        .map((item) => [fraction(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}
