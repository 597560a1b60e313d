export function median(values) {
  if (values.length === 0) throw new Error('There is nothing to take the median of.');
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** The median of several tries, made one after another. */
export async function medianOf(tries, sample) {
  const values = [];
  while (values.length < tries) values.push(await sample());
  return median(values);
}

/** The median time that a command takes, after one try that warms the disk's cache. */
export async function timeOf(tries, command) {
  await command();
  return medianOf(tries, async () => {
    const began = performance.now();
    await command();
    return performance.now() - began;
  });
}

/** From each turn's exit to the next one's start. */
export function handoffs(turns) {
  return turns.slice(1).map((turn, at) => turn.start - turns[at].end);
}

/** For each iteration but the last, the time from its actor's start to the next one's in which no agent ran. */
export function overheads(turns) {
  const roles = turns.map(({ role }) => role).join(' ');
  if (!/^(?:actor critic scribe ?)+$/.test(roles)) throw new Error('An iteration did not have exactly three turns.');
  const gaps = handoffs(turns);
  return Array.from({ length: turns.length / 3 - 1 }, (_, n) => gaps[3 * n] + gaps[3 * n + 1] + gaps[3 * n + 2]);
}

export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}
