import { isDeepStrictEqual } from 'node:util';
import { messageOf, UsageError } from '../../core/errors.ts';
import { type ForgeProblem, noPullRequest, type PullRequestState } from '../../core/forge/state.ts';
import type { RunView } from '../../core/journal/view.ts';
import { redact } from '../../core/redact.ts';
import { type Secret, secretsIn } from '../../core/secrets/variables.ts';
import { oneLine } from '../../core/text.ts';
import { digest } from '../store/digest.ts';
import { type Environment, knownSecrets } from '../store/environment.ts';
import { homeFolder } from '../store/home.ts';
import { note, viewOf } from '../store/journal.ts';
import type { Launch } from '../store/launch.ts';
import { ProcessLock } from '../store/lock.ts';
import { withGitEnvironment } from '../workspace/git/command.ts';
import type { LandRequest } from '../workspace/land/landing.ts';
import { launchOf } from '../workspace/land/source.ts';
import { outsideVariables } from '../workspace/sandbox/paths.ts';
import { sandboxRequestOf } from '../workspace/sandbox/request.ts';
import { ForgeError } from './problem.ts';
import type { GitUser } from './transport.ts';

/** A run whose pull request is to be brought up to date. */
export interface PullRequestRun extends GitUser {
  /** A pool's run has no launch here. Nothing is journaled for it, and its pull request is found by its branch. */
  source: LandRequest['run'];
  view: RunView;
  /** For hooks and checks, where it differs from `env`. */
  landingEnv?: Environment;
  /** The run whose journal keeps the pull request, where that is not `source`: a backlog's task. */
  journal?: Launch;
  /** As in a `LandRequest`. */
  name?: string;
}

/** The name of its landing branch and records. */
export function landingNameOf({ name, view }: PullRequestRun): string {
  return name ?? view.run;
}

/** One visit to the remote and the forge, with what is known of the pull request so far. */
export class Session {
  readonly run: PullRequestRun;
  readonly secrets: Secret[];
  state: PullRequestState;
  private readonly launch: Launch | null;
  private readonly problems: ForgeError[] = [];

  private constructor(run: PullRequestRun) {
    const launch = launchOf(run.source);
    this.launch = run.journal ?? launch;
    // Under the sandbox, neither git nor gh may be found in a folder that agents can write.
    const outside = launch?.config.sandbox.enabled && outsideVariables(sandboxRequestOf(launch, run.env));
    this.run = outside ? { ...run, env: { ...run.env, ...outside }, landingEnv: run.env } : run;
    this.secrets = [...(launch ? knownSecrets(launch.runId) : []), ...secretsIn(run.env)];
    this.state = (this.launch && viewOf(this.launch).pullRequest) ?? noPullRequest();
  }

  /**
   * Runs `work` when no other process is at this pull request. What goes wrong is not thrown: the problem that
   * matters most replaces the one that was stored, and if there is none, that is cleared.
   */
  static hold(run: PullRequestRun, work: (session: Session) => Promise<void>): Promise<PullRequestState> {
    const lock = new ProcessLock(homeFolder('locks', `pr-${digest(`${run.root}\0${landingNameOf(run)}`, 16)}`));
    const visit = async (): Promise<PullRequestState> => {
      const session = new Session(run);
      await withGitEnvironment(session.run.env, () => session.attempt(() => work(session)));
      session.save({ problem: session.worstProblem() });
      return session.state;
    };
    return lock.hold(visit, { signal: run.signal });
  }

  /** Journals a change at once, so that a crash loses none of it. */
  save(change: Partial<PullRequestState>): void {
    const pullRequest = { ...this.state, ...change };
    if (isDeepStrictEqual(pullRequest, this.state)) return;
    if (this.launch) note(this.launch, { type: 'pull_request', pullRequest });
    this.state = pullRequest;
  }

  /** Says whether it worked. A failure is kept, so that what does not depend on it can go on. */
  async attempt(work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.addProblem(error);
      return false;
    }
  }

  /** Bad input and Ctrl-C are for the user who is there, and are not kept. */
  addProblem(error: unknown): void {
    if (this.run.signal && (this.run.signal.aborted || error instanceof UsageError)) throw error;
    this.problems.push(error instanceof ForgeError ? error : new ForgeError('blocked', messageOf(error)));
  }

  takeProblem(kind: ForgeProblem['kind']): ForgeError | undefined {
    const at = this.problems.findIndex((problem) => problem.kind === kind);
    return at < 0 ? undefined : this.problems.splice(at, 1)[0];
  }

  private worstProblem(): ForgeProblem | null {
    const [worst] = ['blocked', 'limited', 'down', 'manual'].flatMap((kind) =>
      this.problems.filter((problem) => problem.kind === kind),
    );
    if (!worst) return null;
    const earlier = this.state.problem;
    // An outage is worded differently at each try, by a port or an address. The first wording stays.
    if (earlier?.kind === 'down' && worst.kind === 'down') return earlier;
    return {
      kind: worst.kind,
      text: oneLine(redact(worst.message, this.secrets), 1000),
      since: earlier?.kind === worst.kind ? earlier.since : Date.now(),
      until: this.problems.find(({ until }) => until !== null)?.until ?? null,
    };
  }
}
