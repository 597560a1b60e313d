import { knownSecrets, ownEnvironment } from '../../../activities/store/environment.ts';
import type { Launch } from '../../../activities/store/launch.ts';
import { tryGit } from '../../../activities/workspace/git/command.ts';
import { runRef } from '../../../activities/workspace/git/refs.ts';
import { type ScratchObjects, scratchObjects } from '../../../activities/workspace/git/scratch-objects.ts';
import { type Preview, previewLanding } from '../../../activities/workspace/land/preview.ts';
import { sourceOf } from '../../../activities/workspace/land/source.ts';
import { withOutsideGit } from '../../../activities/workspace/sandbox/outside.ts';
import { messageOf } from '../../../core/errors.ts';
import { pullRequestAdvice } from '../../../core/journal/facts/pull-request.ts';
import { commandLine } from '../../../core/shell.ts';
import type { Missing, WholeChange } from '../data.ts';
import { type DiffPart, readDiff } from './diff.ts';

export interface LandingReader {
  read(part: DiffPart): Promise<WholeChange | Missing>;
  close(): void;
}

/** The run's whole change, as `land` would plan it. Its trees are in a scratch folder until `close`. */
export function openLanding(launch: Launch): LandingReader {
  let objects: ScratchObjects | null = null;
  let known: { stamp: string; preview: Preview } | null = null;

  const read = async (part: DiffPart): Promise<WholeChange> => {
    const source = await sourceOf(launch);
    const { root, tip, view } = source;
    const refs = await tryGit(root, ['for-each-ref', 'refs/heads', 'refs/remotes', runRef(view.run, 'landing')]);
    const stamp = JSON.stringify([tip, refs, view.iterations.map(({ outcome }) => outcome)]);
    objects ??= scratchObjects(root);
    return objects.use(async () => {
      if (known?.stamp !== stamp) known = { stamp, preview: await previewLanding(source) };
      const { span, ...facts } = known.preview;
      const diff = await readDiff(root, span, part, knownSecrets(launch.runId));
      const { sentences, command } = pullRequestAdvice(view) ?? {
        sentences: [],
        command: commandLine('ouroboros', 'land', view.run),
      };
      return { ...facts, ...diff, advice: sentences.join(' '), command };
    });
  };

  return {
    read: (part) =>
      withOutsideGit(launch, ownEnvironment(), () => read(part)).catch((error) => ({
        // The page may be passed on, so it names no folder.
        missing: messageOf(error).replaceAll(launch.dir, 'its checkout').replaceAll(launch.origin, 'its checkout'),
      })),
    close() {
      objects?.remove();
      objects = null;
      known = null;
    },
  };
}
