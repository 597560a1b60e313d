import { readView } from '../../activities/store/journal.ts';
import { readLaunch } from '../../activities/store/launch.ts';
import { UsageError } from '../../core/errors.ts';
import { type FoundRun, localRun } from '../runs/find.ts';
import { openReader, type Reader } from './reader.ts';

const KEPT_OPEN = 8;

/** The run of one of a backlog's tasks. A request can name no other run. */
export async function taskRun(backlog: FoundRun, id: string): Promise<FoundRun> {
  const { view } = await backlog.read();
  const runId = view.tasks.find((task) => task.id === id)?.runId;
  if (!runId) throw new UsageError('No such task has started.');
  if (!backlog.launch) throw new UsageError(`The task's run is on ${view.host}. Open the page there for it.`);
  const launch = readLaunch(runId);
  if (!launch || !readView(runId)) throw new UsageError("The task's run is no longer on this machine.");
  return localRun(launch);
}

/** A reader for each of the tasks that were asked for last. */
export function taskReaders(backlog: FoundRun): { get(id: string): Promise<Reader>; close(): Promise<void> } {
  const open = new Map<string, Reader>();
  return {
    async get(id) {
      const run = await taskRun(backlog, id);
      const key = `${id} ${run.launch?.id}`;
      const reader = open.get(key) ?? openReader(run);
      open.delete(key);
      open.set(key, reader);
      for (const [oldest, unused] of [...open].slice(0, -KEPT_OPEN)) {
        open.delete(oldest);
        await unused.close();
      }
      return reader;
    },
    async close() {
      await Promise.all([...open.values()].map((reader) => reader.close()));
    },
  };
}
