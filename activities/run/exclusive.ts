const queues = new Map<string, Promise<unknown>>();

/**
 * Runs one step of a run at a time, in order of arrival. After a missed heartbeat Temporal starts a second attempt
 * while the first may still be in the middle of a git command.
 */
export function exclusively<T>(runId: string, step: () => T | Promise<T>): Promise<T> {
  const result = (queues.get(runId) ?? Promise.resolve()).then(step);
  const settled = result.catch(() => {});
  queues.set(runId, settled);
  void settled.then(() => queues.get(runId) === settled && queues.delete(runId));
  return result;
}
