import {
  afterAttempt,
  type Delivery,
  EMPTY_OUTBOX,
  enqueue,
  nextMessage,
  type Outbox,
} from '../../core/alerts/outbox.ts';
import { type Night, OUTCOME_WORDS, wentWrong } from '../../core/schedule/night.ts';
import { formatDue } from '../../core/schedule/times.ts';
import { oneLine } from '../../core/text.ts';
import { amendScheduleState, readScheduleState, type Schedule, type ScheduleState } from '../store/schedule.ts';
import { chooseChannel } from './channels.ts';
import { send } from './post.ts';

/** Nights that are closer than this are told of once while they go wrong in the same way. */
const REPEAT_MS = 12 * 3_600_000;

/** The outbox, with an alert if the night went wrong. */
export function withAlertFor(schedule: Schedule, { nights, outbox }: ScheduleState, night: Night): Outbox {
  const { repository, run, when, given } = schedule;
  const last = nights.at(-1);
  const isRepeat = last?.outcome === night.outcome && last.reason === night.reason && night.due - last.due < REPEAT_MS;
  if (!wentWrong(night) || isRepeat || !given.config.config.report.on.includes('needs_human')) return outbox;
  const headline = `the launch of ${formatDue(when, night.due)} ${OUTCOME_WORDS[night.outcome]}`;
  const title = `${oneLine(repository, 40)}/${oneLine(run, 40)}: ${headline}`;
  const body = `${night.reason}\nMore: ouroboros schedule list`;
  return enqueue(outbox, [{ kind: 'needs_human', title, body }], night.at);
}

/** Tries the first message that is due. The caller holds the schedule's lock. */
export async function sendScheduleAlert({ id, given, alertVariables }: Schedule): Promise<Delivery | null> {
  const { outbox } = readScheduleState(id);
  const { report } = given.config.config;
  const { channel } = chooseChannel(report, alertVariables);
  const message = nextMessage(outbox, Date.now());
  if (!message) return null;
  const delivery = channel && (await send(channel, message, report.max_chars));
  amendScheduleState(id, { outbox: delivery ? afterAttempt(outbox, delivery, Date.now()) : EMPTY_OUTBOX });
  return delivery;
}
