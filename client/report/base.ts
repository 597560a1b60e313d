import type { BaseDistance } from '../../activities/workspace/base/distance.ts';
import { isThreeRoles } from '../../core/journal/facts/progress.ts';
import { type Blocks, code, item, leftOut, section } from '../../core/report/markdown.ts';
import type { Sources } from '../../core/report/sources.ts';
import { commandLine } from '../../core/shell.ts';
import { plural } from '../../core/text.ts';

export function baseSection({ view, base, max }: Sources & { base: BaseDistance | null }): Blocks {
  if (!base?.behind) return [];
  const { name, behind, conflicts } = base;
  const moved = `${code(name)} has moved by ${plural(behind, 'commit')} that the run's branch lacks`;
  if (conflicts.length === 0) return section('The base has moved', [`${moved}. The two merge cleanly.`]);
  const resolving = view.stopped
    ? code(commandLine('ouroboros', 'run', '--run-name', view.run, '--follow-base'))
    : `${code('git.follow_base: true')} and ${code('ouroboros config apply')}`;
  return section('The base has moved', [
    `${moved}. These files would conflict:`,
    conflicts
      .slice(0, max)
      .map((path) => item(code(path)))
      .join('\n'),
    leftOut(conflicts.length - Math.min(max, conflicts.length), 'more'),
    isThreeRoles(view) && !view.baseBlocked && `With ${resolving}, the actor resolves them.`,
  ]);
}
