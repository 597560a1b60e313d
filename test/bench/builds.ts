import { CLI } from '../support/host.ts';
import { buildRelease, RELEASES, releasedCli } from '../upgrade/releases.ts';
import { homeWith } from '../upgrade/support.ts';

export const RELEASE = RELEASES.at(-1);

/** A home of its own whose commands run a build: `now`, this checkout's, or `released`, made from git history. */
export async function homeOn(build, variables) {
  if (build === 'now') return homeWith(CLI, variables);
  await buildRelease(RELEASE);
  return homeWith(releasedCli(RELEASE), variables);
}

/** Gives `[now, released]`: what `sample(home)` makes of each build. One host is ended before the other starts. */
export async function onBothBuilds(sample) {
  const results = [];
  for (const build of ['now', 'released']) {
    const home = await homeOn(build);
    results.push(await sample(home));
    await home.end();
  }
  return results;
}

/** This build's rows, each with the value of the released build's same row. */
export function sideBySide([now, released]) {
  return now.map((row, at) => ({ ...row, others: { ...row.others, released: released[at].value } }));
}
