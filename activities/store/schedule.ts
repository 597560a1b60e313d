import { existsSync, rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { EMPTY_OUTBOX, outboxSchema } from '../../core/alerts/outbox.ts';
import { taskSourceSchema } from '../../core/backlog/state.ts';
import { taskSchema } from '../../core/backlog/task.ts';
import { storedConfigSchema } from '../../core/config/stored.ts';
import { listOf, numberOrNull, textOrNull } from '../../core/fields.ts';
import { nightSchema, whenSchema } from '../../core/schedule/night.ts';
import { listFolder } from './files.ts';
import { homeFolder, homePath } from './home.ts';
import { goalSourceSchema } from './launch.ts';
import { ProcessLock } from './lock.ts';
import { readStored, writeStored } from './stored-file.ts';

const variablesSchema = z.record(z.string(), z.string());

/** All that a night's launch is made from. It holds secrets, so it goes when the schedule does. */
const scheduleSchema = z.object({
  /** The run's id and name are the schedule's too. */
  id: z.string(),
  run: z.string(),
  when: whenSchema,
  origin: z.string(),
  repository: z.string(),
  /** The branch that the run starts from and follows, wherever the user has left their checkout. */
  base: z.string(),
  /** The command, and the folder in which it was typed. */
  cwd: z.string(),
  goal: textOrNull,
  flags: z.record(z.string(), z.union([z.string(), z.boolean()])),
  /** Copies of what steers the run. */
  given: z.object({
    goal: z.optional(z.object({ text: z.string(), source: z.optional(goalSourceSchema) })),
    charter: z.optional(z.object({ file: z.string(), text: z.string() })),
    config: z.object({
      file: z.string(),
      config: storedConfigSchema,
      setsScribe: z.optional(z.literal(true)),
      sandboxOff: z.optional(z.literal(true)),
      notes: listOf(z.string()),
    }),
    /** Only a file's tasks. Issues are read each night, since only a writer's label makes one a task. */
    list: z.optional(z.object({ source: taskSourceSchema, tasks: z.array(taskSchema) })),
  }),
  /** By path, a digest of each file as it was copied. `null`: there was none. */
  digests: z.record(z.string(), z.nullable(z.string())),
  env: variablesSchema,
  alertVariables: variablesSchema,
});
export type Schedule = z.infer<typeof scheduleSchema>;

const stateSchema = z.object({
  /** The first time that has not been dealt with. `null` until the host has worked it out again, after damage. */
  next: numberOrNull,
  /** When `schedule run` asked for a launch. */
  requested: numberOrNull,
  /** Oldest first. */
  nights: listOf(nightSchema),
  outbox: z._default(outboxSchema, EMPTY_OUTBOX),
});
export type ScheduleState = z.infer<typeof stateSchema>;

const LOCK_TIMEOUT_MS = 120_000;

/** Cheap enough to poll. */
export function scheduleIds(): string[] {
  return listFolder(homePath('schedules')).filter((id) => existsSync(fileOf(id)));
}

export function allSchedules(): Schedule[] {
  return scheduleIds().flatMap((id) => readSchedule(id) ?? []);
}

export function readSchedule(id: string): Schedule | null {
  const effect = 'The schedule is gone: add it again. What was set aside holds its environment, so delete that.';
  return readStored(fileOf(id), scheduleSchema, () => ({ text: null, effect }));
}

export function writeSchedule(schedule: Schedule): void {
  homeFolder('schedules', schedule.id);
  writeStored(fileOf(schedule.id), schedule);
}

export function removeSchedule(id: string): void {
  rmSync(scheduleFolder(id), { recursive: true, force: true });
}

export function scheduleFolder(id: string): string {
  return homePath('schedules', id);
}

export function readScheduleState(id: string): ScheduleState {
  return readStored(homePath('schedules', id, 'state.json'), stateSchema) ?? z.parse(stateSchema, {});
}

/** The caller holds the schedule's lock. */
export function amendScheduleState(id: string, change: Partial<ScheduleState>): void {
  homeFolder('schedules', id);
  writeStored(homePath('schedules', id, 'state.json'), { ...readScheduleState(id), ...change });
}

export function isScheduleLocked(id: string): boolean {
  return lockOf(id).holder() !== null;
}

/** Keeps a launch, the noting of a missed night and the user's commands from overlapping. */
export function withScheduleLock<T>(id: string, work: () => T | Promise<T>): Promise<T> {
  const message = (): string =>
    'The schedule is still preparing a launch. If that hangs, end it with "ouroboros down".';
  return lockOf(id).hold(work, { timeout: { ms: LOCK_TIMEOUT_MS, message } });
}

function lockOf(id: string): ProcessLock {
  return new ProcessLock(homeFolder('locks', `schedule-${id}`));
}

function fileOf(id: string): string {
  return homePath('schedules', id, 'schedule.json');
}
