import { pullRequestAdvice } from '../../core/journal/facts/pull-request.ts';
import { type Blocks, code, commands, section, text } from '../../core/report/markdown.ts';
import { type Sources, shortHash } from '../../core/report/sources.ts';
import { commandLine } from '../../core/shell.ts';
import { PRODUCT_ONLY } from './branch.ts';

export function mergingSection(sources: Sources): Blocks {
  const { view, root, git } = sources;
  const { branch, base } = view;
  if (view.pushed && !base) return [];
  if (!branch || !base) {
    return section('Review', [
      `This run makes no commits. Its work is in ${code(view.checkout)}, as the agent left it.`,
    ]);
  }
  if (root && !git) return section('Review', [`The branch ${code(branch)} is no longer in ${code(root)}.`]);
  const advice = pullRequestAdvice(view, (url) => text(url, 320));
  if (advice) return section('Review and merge', [...advice.sentences, advice.command && commands([advice.command])]);
  const range = `${shortHash(base)}..${branch}`;
  const review = [
    ...(root ? [commandLine('cd', root)] : []),
    ...(view.pushed && !root ? [commandLine('git', 'fetch', '--', view.repository, `${branch}:${branch}`)] : []),
    commandLine('git', 'log', '--oneline', range),
    commandLine('git', 'diff', range, '--', ':/', PRODUCT_ONLY),
  ];
  return section('Review and merge', [
    !root && !view.pushed && `The branch is in ${code(view.checkout)} on ${text(view.host, 80)}. Run these there.`,
    commands(review),
    ...merging(sources),
  ]);
}

function merging({ view, git }: Sources): Blocks {
  if (view.task) return [`Once it is done, the merge queue of ${code(view.task.run)} takes it. Land that run.`];
  if (git?.commits === 0) return ['There is nothing to merge yet.'];
  if (git?.merged && git.target) return [`The branch is already merged into ${code(git.target)}.`];
  const where = view.pushed ? ', in your own clone' : '';
  const soFar = view.stopped ? '' : ' so far';
  return [
    `To put the changes kept${soFar} on a branch that is ready to merge, through your hooks and checks${where}:`,
    commands([commandLine('ouroboros', 'land', view.run)]),
  ];
}
