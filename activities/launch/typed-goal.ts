// A goal on the command line: what it says, and which run it belongs to.
import { basename, isAbsolute, relative } from 'node:path';
import { MAX_CHARTER_BYTES } from '../../core/charter/charter.ts';
import type { Goal } from '../../core/charter/goal.ts';
import { oneLine } from '../../core/text.ts';
import { digest } from '../store/digest.ts';
import type { Launch } from '../store/launch.ts';
import { readUserText } from '../store/user-text.ts';
import { locateFile } from './named-files.ts';
import type { Place } from './place.ts';

const NAME_LENGTH = 40;
/** The charter holds a goal's boxes twice: in the mission, and as criteria. */
const MAX_GOAL_BYTES = MAX_CHARTER_BYTES / 2 - 8 * 1024;

/** The text, or the file that `@FILE` names. Text with spaces that names no file stays text. */
export function readGoal(typed: string, cwd: string, { here, earlier }: Place): Goal {
  const folder = relative(here, cwd);
  const asText = { text: typed, source: { file: null, folder } };
  if (!typed.startsWith('@')) return asText;

  const { path, file, exists } = locateFile(typed.slice(1), cwd, here);
  if (!exists) {
    // A file that was never committed is left on the run's branch when the user switches back to their own.
    const known = goalOf(
      earlier.find(({ goal, goalSource }) => (goalSource ? goalSource.file === file : goal === typed)),
    );
    if (known) return known;
    if (/\s/.test(typed)) return asText;
  }
  return {
    text: readUserText(path, { label: oneLine(typed, 200), maxBytes: MAX_GOAL_BYTES }),
    source: { file, folder },
  };
}

export function goalOf(launch: Launch | undefined): Goal | null {
  return launch && launch.goal !== null ? { text: launch.goal, source: launch.goalSource } : null;
}

/** Whether the launch was for this goal: the same file, whatever it says now, or the same words in the same folder. */
export function isRunOf({ text, source }: Goal, { goal, goalSource }: Launch): boolean {
  if (source?.file) return goalSource ? goalSource.file === source.file : goal === `@${source.file}`;
  return goal === text && (!goalSource || (goalSource.file === null && goalSource.folder === source?.folder));
}

/** The goal's file, if it is in the checkout. */
function goalFileOf(goal: Goal | null): string | null {
  const file = goal?.source?.file;
  return file && !isAbsolute(file) ? file : null;
}

/** Tells apart goals that begin alike. It is in the names of stored runs and charters, so it must not change. */
export function goalDigest({ text, source }: Goal): string {
  return digest(source?.folder ? `${source.folder}\0${text}` : text, 6);
}

export function nameAfter(goal: Goal, named: (name: string) => Launch | undefined): string {
  const file = goal.source?.file;
  const words =
    (goalFileOf(goal) ?? (file ? basename(file) : goal.text))
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const whole = words.join('-');
  const name = whole.length <= NAME_LENGTH ? whole : whole.slice(0, NAME_LENGTH + 1).replace(/-[^-]*$|.$/, '');
  const holder = named(name);
  if (name !== '' && (!holder || isRunOf(goal, holder))) return name;
  const suffixed = (of: Goal): string => `${name || 'goal'}-${file ? digest(file, 6) : goalDigest(of)}`;
  // Release 0.1.0 left the folder out of the suffix.
  const older = named(suffixed({ text: goal.text }));
  return older && isRunOf(goal, older) ? older.run : suffixed(goal);
}
