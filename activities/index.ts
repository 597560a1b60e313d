import type { StepName } from '../core/steps.ts';
import { runChecks } from './checks/run.ts';
import { openLoop } from './flows/open.ts';
import { round } from './flows/round.ts';
import { enforce } from './iteration/enforce.ts';
import { findHeldWork } from './iteration/held.ts';
import { orient } from './iteration/orient.ts';
import { record } from './iteration/record.ts';
import { commitWork } from './iteration/work.ts';
import { actorTurn } from './roles/actor.ts';
import { criticTurn, rulesCritic } from './roles/critic.ts';
import { scribeTurn } from './roles/scribe.ts';
import { type Activity, alongside, working } from './run/activity.ts';
import { closeLaunch } from './run/close.ts';
import { deliver } from './run/deliver.ts';
import { notePause, noteWait, openLaunch, publish } from './run/progress.ts';

/** Every activity that a worker registers. */
export const activities: Record<StepName, Activity> = {
  openLaunch: alongside('openLaunch', openLaunch),
  deliver: alongside('deliver', deliver),
  noteWait: alongside('noteWait', noteWait),
  notePause: alongside('notePause', notePause),
  publish: alongside('publish', publish),
  closeLaunch: alongside('closeLaunch', closeLaunch),

  findHeldWork: working('findHeldWork', findHeldWork),
  orient: working('orient', orient),
  runChecks: working('runChecks', runChecks),
  actorTurn: working('actorTurn', actorTurn),
  commitWork: working('commitWork', commitWork),
  criticTurn: working('criticTurn', criticTurn),
  rulesCritic: working('rulesCritic', rulesCritic),
  enforce: working('enforce', enforce),
  scribeTurn: working('scribeTurn', scribeTurn),
  record: working('record', record),

  openLoop: alongside('openLoop', openLoop),
  round: working('round', round),
};
