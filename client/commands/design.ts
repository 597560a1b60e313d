import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { examineLaunch, liveRunIn } from '../../activities/launch/examine.ts';
import { findPlace, requireRoot } from '../../activities/launch/place.ts';
import { filesOnBranch } from '../../activities/launch/sources.ts';
import { insideRepository, readConfig } from '../../activities/launch/user-files.ts';
import { readCharterText } from '../../activities/store/charter.ts';
import { ownEnvironment } from '../../activities/store/environment.ts';
import { writeOnce } from '../../activities/store/files.ts';
import { CHARTER_TEMPLATE } from '../../core/charter/template.ts';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { backUpFiles } from '../design/backups.ts';
import { chooseInterviewer, runInterview } from '../design/interview.ts';
import { openPrompts, type Prompts } from '../design/prompts.ts';
import { askForCharter, askForTwoTurns } from '../design/questions.ts';
import { inOrder, printFindings } from '../doctor/text.ts';
import { say, warn } from '../terminal/output.ts';
import { writeConfig } from './init.ts';

export async function design({ harness, plain }: { harness?: string; plain?: boolean }): Promise<void> {
  const root = await requireRoot(process.cwd());
  const live = liveRunIn(root);
  if (live)
    throw new UsageError(`The run "${live.run}" is live here. Change its charter with "ouroboros charter edit".`);
  const wantsAgent = harness !== undefined || (!plain && process.stdin.isTTY);
  const interviewer = wantsAgent ? await chooseInterviewer(harness, readConfig(root).config) : null;
  if (wantsAgent && !interviewer) warn('No agent is logged in, so these are plain questions.');

  await bringFromBranch(root);
  const charterPath = insideRepository(root, readConfig(root).config.goal);
  const restoreDeleted = backUpFiles(root, [charterPath, CONFIG_FILE]);
  try {
    const needsConfig = !existsSync(join(root, CONFIG_FILE));
    const twoTurns = interviewer ? undefined : await askPlainly(root, charterPath, needsConfig);
    if (needsConfig) await writeConfig(root, twoTurns);
    if (interviewer) {
      say(`Opening ${interviewer} for the interview. Quit it when the charter is written.`);
      await runInterview(interviewer, root, charterPath);
    }
  } finally {
    restoreDeleted();
  }
  await validate(root);
}

/** For when the user has switched back to their own branch, leaving the charter on the run's. */
async function bringFromBranch(root: string): Promise<void> {
  const onBranch = await filesOnBranch(await findPlace(root));
  for (const [path, text] of Object.entries(onBranch?.files ?? {})) {
    writeOnce(join(root, path), text);
    say(`Took ${path} from the branch ${onBranch?.branch}.`);
  }
}

/** Writes the charter. For a new config, returns whether the user wants the two-turn loop. */
async function askPlainly(root: string, charterPath: string, needsConfig: boolean): Promise<boolean | undefined> {
  const prompts = openPrompts();
  try {
    await reviseCharter(prompts, root, charterPath);
    return needsConfig ? await askForTwoTurns(prompts) : undefined;
  } finally {
    prompts.close();
  }
}

async function reviseCharter(prompts: Prompts, root: string, charterPath: string): Promise<void> {
  const file = join(root, charterPath);
  const before = existsSync(file) ? readCharterText(file, charterPath) : '';
  const charter = await askForCharter(prompts, before.trim() ? before : CHARTER_TEMPLATE, charterPath);
  if (prompts.hasEnded()) warn('The input ended early. What was not answered stays as it was, or takes its default.');
  if (charter === before) return say(`\nKept ${charterPath}`);
  // Written in place, to preserve a symlink.
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, charter);
  say(`\nWrote ${charterPath}`);
}

async function validate(root: string): Promise<void> {
  const { findings } = await examineLaunch(root, undefined, {}, ownEnvironment());
  const own = findings.filter(({ check }) => check === 'charter' || check === 'config');
  say();
  printFindings(inOrder(findings.filter((finding) => own.includes(finding) || finding.level === 'fault')));
  if (!own.some(({ level }) => level === 'fault')) return say('\nNext: ouroboros run --for 8h');
  say('\nFix that by hand, or run "ouroboros design" again.');
  process.exitCode = 1;
}
