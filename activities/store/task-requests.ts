// What the user has asked of a backlog's tasks while they had no live run to send it to. Only the CLI writes this.

import * as z from 'zod/mini';
import { listOf } from '../../core/fields.ts';
import { type Launch, runPath } from './launch.ts';
import { readStored, writeStored } from './stored-file.ts';

const text = z.string();

const requestsSchema = z.object({
  /** A stop holds for one launch of the backlog. */
  stops: listOf(z.object({ task: text, launch: text })),
  steering: listOf(z.object({ task: text, id: text, text })),
});
type Requests = z.infer<typeof requestsSchema>;

export function readTaskRequests({ runId, id }: Launch): Requests {
  const { stops = [], steering = [] } = readStored(fileOf(runId), requestsSchema) ?? {};
  return { stops: stops.filter(({ launch }) => launch === id), steering };
}

export function requestStop(backlog: Launch, task: string): void {
  const { stops, steering } = readTaskRequests(backlog);
  writeStored(fileOf(backlog.runId), { steering, stops: [...stops, { task, launch: backlog.id }] });
}

export function requestSteering(backlog: Launch, message: Requests['steering'][number]): void {
  const { stops, steering } = readTaskRequests(backlog);
  writeStored(fileOf(backlog.runId), { stops, steering: [...steering, message] });
}

function fileOf(runId: string): string {
  return runPath(runId, 'task-requests.json');
}
