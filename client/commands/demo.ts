import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { isInstalled } from '../../activities/agents/harness/program.ts';
import { planRun } from '../../activities/launch/plan-run.ts';
import { commandFolder } from '../../activities/store/command-shim.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import { writeWhole } from '../../activities/store/files.ts';
import { builtFile } from '../../activities/store/installation.ts';
import { porcelain } from '../../activities/workspace/git/porcelain.ts';
import { land } from '../../activities/workspace/land/land.ts';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { commandLine } from '../../core/shell.ts';
import { startRun } from '../../worker/start-run.ts';
import { CHARTER, configFor, PROJECT } from '../demo/project.ts';
import { examineWithServer } from '../launch/check-server.ts';
import { follow } from '../logs/follow.ts';
import { localRun } from '../runs/find.ts';
import { say, styled, warn } from '../terminal/output.ts';
import { describeLanding } from './land.ts';

export async function demo(): Promise<void> {
  say(styled('bold', 'The agent in this demo is scripted:'), ' no model is called, and nothing is spent.');
  say('The rest is the real product: Temporal, git, the checks and the memory.\n');
  const root = await scratchRepository();
  const env = { ...ownEnvironment(), PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) };
  const launch = await startRun(planRun(await examineWithServer(root, undefined, {}, env), {}, env), warn);
  const { stopped } = await follow(localRun(launch), {});
  if (stopped?.reason !== 'on_done_accepted')
    throw new Error(`The demo did not reach its end. Run "ouroboros report" in ${root}.`);

  say(styled('bold', '\nIn the morning:'), ' ouroboros land');
  const landing = await land({ run: launch, env, unattended: true });
  if (landing.refusal) throw new Error(`The demo's work could not be landed. ${landing.refusal.text}`);
  describeLanding(landing);

  say(styled('bold', '\nWhat to look at'));
  say(`  cd ${commandLine(root)}`);
  // Under `npm start` or npx, the command is not on the user's own PATH.
  if (process.env.npm_command || !isInstalled('ouroboros', env))
    say(`  export PATH=${commandLine(commandFolder())}:"$PATH"`);
  say('  ouroboros view           ', styled('dim', "# the run's page"));
  say(
    '  ouroboros report         ',
    styled('dim', '# the morning report, with the question that was answered for you'),
  );
  say('  git log --oneline        ', styled('dim', '# the reviewed commits, and the revert'));
  say('  ouroboros mem orient     ', styled('dim', '# the memory, with the dead end'));
  say(`  git log --stat ${landing.branch}  `, styled('dim', '# what you would merge'));
  say('\nThen, in a repository of your own: ouroboros run "your goal" --for 2h');
  say('The background host exits after half an hour, or at once with "ouroboros down".');
}

async function scratchRepository(): Promise<string> {
  const root = join(realpathSync(mkdtempSync(join(tmpdir(), 'ouroboros-demo-'))), 'slug');
  const config = configFor([process.execPath, builtFile('demo-agent.js')]);
  for (const [path, content] of Object.entries({ ...PROJECT, '.ouroboros/goal.md': CHARTER, [CONFIG_FILE]: config })) {
    writeWhole(join(root, path), content);
  }
  const git = porcelain(root);
  await git.init(['--initial-branch=main']);
  // The landing would otherwise use the user's own key and hooks.
  const settings = {
    'user.name': 'Ouroboros demo',
    'user.email': 'demo@example.invalid',
    'commit.gpgSign': 'false',
    'core.hooksPath': '/dev/null',
  };
  for (const [key, value] of Object.entries(settings)) await git.addConfig(key, value);
  await git.raw(['add', '--force', ...Object.keys(PROJECT)]);
  await git.raw(['commit', '--no-gpg-sign', '--message', 'Add the examples and their score']);
  return root;
}
