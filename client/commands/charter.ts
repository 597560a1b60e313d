import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import {
  editedCharterPath,
  nextCharter,
  proposeCharter,
  readCharterText,
  setAsideCharterEdit,
} from '../../activities/store/charter.ts';
import { writeWhole } from '../../activities/store/files.ts';
import type { Launch } from '../../activities/store/launch.ts';
import type { Charter } from '../../core/charter/charter.ts';
import { parseCharter } from '../../core/charter/parse.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import { commandLine } from '../../core/shell.ts';
import { sendControl } from '../runs/control.ts';
import { type FoundRun, findRun } from '../runs/find.ts';
import { refuseOneAgentLoop, refuseStopped } from '../runs/guard.ts';
import { say } from '../terminal/output.ts';

interface Options {
  run?: string;
}

export async function setCharter(file: string, options: Options): Promise<void> {
  await send(await findThreeRoleRun(options), charterIn(file));
}

/** Edits a copy outside the checkout, since the loop would attribute an edit inside to an agent. */
export async function editCharter(options: Options): Promise<void> {
  const run = await findThreeRoleRun(options);
  refuseStopped((await run.read()).view);
  const before = nextCharter(ownLaunch(run));
  const copy = join(mkdtempSync(join(tmpdir(), 'ouroboros-charter-')), 'goal.md');
  writeFileSync(copy, before.text);
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  try {
    const { failed } = await execa('/bin/sh', ['-c', `${editor} "$1"`, 'sh', copy], {
      stdio: 'inherit',
      reject: false,
    });
    if (failed)
      throw new UsageError(`The editor, "${editor}", failed. Set EDITOR to one that waits until you are done.`);
    const charter = charterIn(copy);
    if (charter.text === before.text) say('The charter is unchanged.');
    else await send(run, charter);
  } catch (error) {
    throw new UsageError(
      `${messageOf(error)}\nYour edit is kept. When it is ready: ${commandLine('ouroboros', 'charter', 'set', copy, ...(options.run ? ['--run', options.run] : []))}`,
    );
  }
  rmSync(dirname(copy), { recursive: true });
}

export async function adoptCharter(options: Options): Promise<void> {
  const run = await findThreeRoleRun(options);
  const launch = ownLaunch(run);
  const { status } = await run.read();
  if (status !== 'stopped') setAsideCharterEdit(launch);
  const edited = editedCharterPath(launch.runId);
  if (!existsSync(edited))
    throw new UsageError('No edit of the charter has been set aside. To make one: ouroboros charter edit');
  const charter = charterIn(edited);
  if (status === 'stopped' && launch.charterFile) {
    proposeCharter(launch, charter);
    say('The next "ouroboros run" without --charter uses the edited charter.');
  } else if (status === 'stopped') {
    writeWhole(join(launch.dir, launch.charterPath ?? ''), charter.text);
    say(`The edit is back in ${launch.charterPath}, and the next "ouroboros run" uses it.`);
  } else {
    await send(run, charter);
  }
  rmSync(edited, { force: true });
}

async function send(run: FoundRun, charter: Charter): Promise<void> {
  const before = run.launch ? nextCharter(run.launch).criteria : (await run.read()).view.criteria;
  await sendControl(run, { kind: 'charter', text: charter.text });
  say('The new charter takes effect at the next iteration.');
  for (const { id, text, check } of charter.criteria) {
    const old = before.find((criterion) => criterion.id === id);
    if (old?.text !== text) say(`  opens  ${text}`);
    else if ('check' in old && old.check?.run !== check?.run) say(`  checks ${text}: ${check?.run ?? 'no longer'}`);
  }
  for (const { id, text } of before)
    if (!charter.criteria.some((criterion) => criterion.id === id)) say(`  drops  ${text}`);
}

function charterIn(file: string): Charter {
  return parseCharter(readCharterText(file, file), file);
}

async function findThreeRoleRun(options: Options): Promise<FoundRun> {
  const run = await findRun(options.run);
  refuseOneAgentLoop((await run.read()).view);
  return run;
}

function ownLaunch({ launch }: FoundRun): Launch {
  if (!launch)
    throw new UsageError('That run is on another machine. Send it a whole charter: ouroboros charter set FILE');
  return launch;
}
