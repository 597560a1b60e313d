import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Role } from '../../core/chain.ts';
import type { ChainEntry } from '../../core/chain-schema.ts';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { endOf } from '../../core/redact.ts';
import { startTurn } from '../process/start-turn.ts';
import { stopTurn } from '../process/stop-turn.ts';
import type { TurnRequest, TurnSpec } from '../process/turn.ts';
import { readTurn } from '../process/turn-folder.ts';
import { setAsideCharterEdit } from '../store/charter.ts';
import { commandFolder } from '../store/command-shim.ts';
import { keepReserve } from '../store/disk-reserve.ts';
import { environmentOf } from '../store/entry-environment.ts';
import {
  type Environment,
  harnessSettingsFolder,
  knownSecrets,
  savedWithEntryValues,
  secretsOfRun,
} from '../store/environment.ts';
import { throwIfHalted } from '../store/halt.ts';
import { homePath } from '../store/home.ts';
import { JOBS_VARIABLE, jobsFolder, REQUESTS_VARIABLE, requestsFolder } from '../store/job-paths.ts';
import { note, noteRecovery, notice } from '../store/journal.ts';
import { amendLaunch, type Launch, runPath, settingsOwner, turnFolder } from '../store/launch.ts';
import { readRepairing, textMatching, writeWithCopy } from '../store/repair.ts';
import { worktreePath } from '../store/runs.ts';
import { gitTraceVariables } from './actor-pushes.ts';
import { openBranch } from './branch/open-branch.ts';
import { addTaskWorktree, addWorktree, moveToWorktree } from './branch/worktree.ts';
import { holdCheckout } from './checkout-lock.ts';
import type { Access, Checkout, GitNote } from './git/checkout.ts';
import { checkoutFolder, lockLaunch } from './locks.ts';
import { runCommand } from './run-command.ts';
import { closeSandbox, openSandbox } from './sandbox/turn.ts';
import { readSpans } from './transaction/ledger.ts';
import { closeTurn, openTurn, readWindow } from './turn-window.ts';

/** A turn or a command, as it is about to start. `id` names its folder, below the run's `turns/`. */
export interface TurnEntry {
  id: string;
  iteration: number;
  access: Access;
}

export interface TurnOptions extends Pick<TurnSpec, 'idleTimeoutMs' | 'keepBackground'> {
  role: Role | 'check';
  request: Omit<TurnRequest, 'billing' | 'allowOverage'>;
  timeoutMs: number | null;
}

export const SETUP_TIMEOUT_MS = 30 * 60_000;
/** This soon after a turn, a user edit is indistinguishable from the turn's. */
const JUST_ENDED_MS = 1000;
/** A check that starts this soon after another finds what that one built. */
const BETWEEN_CHECKS_MS = 3000;

const lastTurnEnds = new Map<string, number>();

/**
 * A launch's checkout, with its lock, its ledger and the turn that is open in it. What changes between `enter` and
 * `leave` is the turn's, and what changes at other times is the user's.
 */
export class Workspace {
  readonly launch: Launch;

  constructor(launch: Launch) {
    this.launch = launch;
  }

  /** The launch, as the git layer needs to know it. */
  get checkout(): Checkout {
    const { runId, id, run, dir, branch, charterPath, config } = this.launch;
    if (branch === null) throw new Error('This run does not use git.');
    return {
      dir,
      run,
      branch,
      launch: id,
      stateDir: runPath(runId, 'git'),
      charterPath: charterPath ?? CONFIG_FILE,
      protect: config.protect,
      bookkeeping: config.loop.bookkeeping,
      secrets: secretsOfRun(runId),
    };
  }

  /** The folder of this checkout's last turn, by any run. It is recorded only here. */
  get openTurn(): string | null {
    return readRepairing(this.openTurnFile, textMatching(/^\/[^\0]*\/turns\/[^\0]+$/));
  }

  /** Puts the checkout, or a new worktree, on the run's branch. */
  async open(): Promise<{ base: string | null; notes: GitNote[] }> {
    const { branch, dir, origin, config, task, scheduled } = this.launch;
    if (branch === null) return { base: null, notes: [] };
    const users = { ...this.checkout, dir: origin };
    if (task) return addTaskWorktree(users, dir, { ...config.worktree, from: task.from });
    const base = scheduled && { name: scheduled.base, pushedOnly: config.git.pull_request };
    return dir === origin ? openBranch(users) : addWorktree(users, dir, { ...config.worktree, base });
  }

  /** Hands the checkout to a turn. `partial`: an earlier try has left work in it. */
  async enter(turn: TurnEntry, signal: AbortSignal): Promise<{ partial: boolean }> {
    if (!existsSync(this.launch.dir)) throw new Error(`The checkout ${this.launch.dir} is missing. Put it back.`);
    if (this.launch.branch === null || (turn.access === 'check' && this.hasJustChecked())) {
      await this.admit(turn);
      return { partial: false };
    }
    if (this.launch.setupDue) await this.setUp(turn.iteration, signal);
    const { partial } = await this.takeInUserEdits(turn.iteration, turn);
    if (this.launch.setupDue) return this.enter(turn, signal);
    // The work is already committed if the actor did so itself, or the user edited on top of it.
    return { partial: partial || Boolean(readSpans(this.checkout, turn.iteration)?.length) };
  }

  /** Starts the turn that has entered. */
  async start({ id, iteration }: TurnEntry, { role, request, timeoutMs, ...rest }: TurnOptions): Promise<void> {
    const { launch } = this;

    keepReserve(launch.runId);
    // The turn is on record by now, so `stop --now` either finds it or is found here.
    throwIfHalted(launch);

    const { login } = request.entry;
    const env = {
      ...this.environment(request.entry, role, iteration),
      ...(role === 'actor' &&
        request.access === 'write' && { [REQUESTS_VARIABLE]: requestsFolder(turnFolder(launch, id)) }),
      ...(role === 'actor' && !launch.config.sandbox.enabled && gitTraceVariables(turnFolder(launch, id))),
    };
    const { billing, allow_overage: allowOverage } = launch.config.limits;
    const folder = turnFolder(launch, id);
    await startTurn(folder, {
      ...rest,
      sandbox: await openSandbox(launch, { folder, iteration, role, request, env }),
      request: { ...request, billing: login?.billing ?? billing, allowOverage },
      cwd: launch.dir,
      settings: harnessSettingsFolder(settingsOwner(launch), login),
      env,
      memoryMax: launch.config.memory_max,
      timeoutMs: timeoutMs ?? Number.MAX_SAFE_INTEGER,
    });
    // The step will not return until the turn has ended.
    noteRecovery(launch);
  }

  /** What every command of the run gets. */
  environment(entry: ChainEntry, role: TurnOptions['role'] | 'job', iteration: number): Environment {
    const { runId, run, dir, task } = this.launch;
    const saved = environmentOf(entry, savedWithEntryValues(runId));
    return {
      ...saved,
      PATH: [commandFolder(), saved.PATH].filter(Boolean).join(delimiter),
      PWD: dir,
      OUROBOROS_HOME: homePath(),
      OUROBOROS_ROLE: role,
      OUROBOROS_RUN: run,
      OUROBOROS_ITERATION: String(iteration),
      // The merge queue runs a task's checks too, and they must do the same there.
      ...(task && role !== 'check' && { OUROBOROS_TASK: task.id }),
      [JOBS_VARIABLE]: jobsFolder(runId),
    };
  }

  /** Closes the open turn, as of its end time, and repairs the checkout. */
  async leave(): Promise<void> {
    await closeSandbox(this.launch, this.ownTurn());
    if (this.launch.branch === null) return;
    const { checkout } = this;
    const { window, lastNotes } = readWindow(checkout);
    // A crash may have kept these out of the journal.
    if (!window) return this.report(lastNotes.iteration, lastNotes.notes);

    const { id, iteration, access, openedAt } = window;
    const endedAt = Math.max(openedAt, await this.endOpenTurn());
    setAsideCharterEdit(this.launch);
    this.report(iteration, (await closeTurn(checkout, { iteration, turn: id, access, endedAt })).notes);
    lastTurnEnds.set(this.launch.runId, endedAt);
  }

  /** Commits what the user has changed, before the loop itself touches the tree. Hours can pass between two steps. */
  async commitUserEdits(iteration: number): Promise<void> {
    const { branch, runId } = this.launch;
    if (branch === null || Date.now() - (lastTurnEnds.get(runId) ?? 0) < JUST_ENDED_MS) return;
    await this.takeInUserEdits(iteration, null);
  }

  /** Ends the launch's turn, if it has one. */
  async stopTurn(): Promise<void> {
    const folder = this.ownTurn();
    if (folder && existsSync(runPath(this.launch.runId))) await stopTurn(folder);
  }

  /** Puts the git layer's notes in the journal. An edit to the charter has its own notice already. */
  report(iteration: number, notes: GitNote[]): void {
    for (const each of notes) if (each.kind !== 'charter_edit') notice(this.launch, iteration, each);
  }

  private get openTurnFile(): string {
    return join(checkoutFolder(this.launch.dir), 'turn');
  }

  private ownTurn(): string | null {
    const folder = this.openTurn;
    return folder?.startsWith(turnFolder(this.launch, this.launch.id)) ? folder : null;
  }

  /** Makes this the only turn in the checkout. */
  private async admit({ id }: TurnEntry): Promise<void> {
    holdCheckout(this.launch);
    const [folder, other] = [turnFolder(this.launch, id), this.openTurn];
    if (other && other !== folder && existsSync(other)) await stopTurn(other);
    if (other !== folder) await closeSandbox(this.launch, other);
    // After a power cut, this distinguishes the turn's edits from the user's.
    writeWithCopy(this.openTurnFile, folder, { durable: this.launch.branch !== null });
  }

  /** Returns the end time, or the entry time if it never started. */
  private async endOpenTurn(): Promise<number> {
    const folder = this.ownTurn();
    if (folder && readTurn(folder).kind !== 'absent') return (await stopTurn(folder)).endedAt;
    return Math.floor(statSync(this.openTurnFile, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  }

  private hasJustChecked(): boolean {
    const folder = readWindow(this.checkout).window?.access === 'check' ? this.ownTurn() : null;
    const state = folder ? readTurn(folder) : null;
    return (
      state?.kind === 'finished' && !state.result.cutShort && Date.now() - state.result.endedAt < BETWEEN_CHECKS_MS
    );
  }

  /** Then opens the window of `next`. If the user has left the checkout on another branch, the run moves out. */
  private async takeInUserEdits(iteration: number, next: TurnEntry | null): Promise<{ partial: boolean }> {
    const { launch } = this;
    await this.leave();
    setAsideCharterEdit(launch);
    const open = async (): ReturnType<typeof openTurn> => {
      // First, so that every open window has a known end time.
      if (next) await this.admit(next);
      // A turn that enters again, after a crash, gets another window.
      const turn = next && `${next.id.replaceAll('/', '-')}-${randomBytes(3).toString('hex')}`;
      return openTurn(this.checkout, { iteration, turn, access: next?.access });
    };
    let opened = await open();
    if (opened.kind === 'left' && launch.dir === launch.origin) {
      await this.moveToWorktree(iteration);
      opened = await open();
    }
    if (opened.kind === 'left')
      throw new Error(`The run's worktree, ${launch.dir}, is not on ${launch.branch}. Switch it back.`);
    this.report(iteration, opened.notes);
    return opened;
  }

  private async moveToWorktree(iteration: number): Promise<void> {
    const { launch } = this;
    const dir = worktreePath(launch.runId);
    const { branch } = await moveToWorktree(this.checkout, dir, launch.config.worktree);
    lockLaunch({ ...launch, dir }).handOver();
    note(launch, { type: 'moved', checkout: dir, branch }, 'moved');
    const text = `The checkout was left on another branch, so the run moved to a worktree: ${dir}`;
    notice(launch, iteration, { kind: 'moved', text });
    amendLaunch(launch, { dir, branch, setupDue: true });
  }

  private async setUp(iteration: number, signal: AbortSignal): Promise<void> {
    const { launch } = this;
    const run = launch.config.worktree.setup;
    if (run !== null) {
      const command = { id: `${launch.id}/setup`, iteration, run, timeout: SETUP_TIMEOUT_MS };
      const enter = (turn: TurnEntry): Promise<unknown> => this.takeInUserEdits(iteration, turn);
      const { status, output } = await runCommand(this, command, signal, enter);
      await this.leave();
      const text = `worktree.setup did not succeed, and the run goes on without it: ${endOf(output, 300, knownSecrets(launch.runId))}`;
      if (status !== 'passed') notice(launch, iteration, { kind: 'repaired', text });
    }
    amendLaunch(launch, { setupDue: false });
  }
}
