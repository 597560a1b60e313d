import { isKeptWork } from '../../core/journal/facts/pull-request.ts';
import { lastEndedNumber } from '../../core/journal/select.ts';
import type { RunView } from '../../core/journal/view.ts';
import { digest } from '../store/digest.ts';
import { markLanding } from '../workspace/land/records.ts';
import { bodyOf, titleOf } from './body.ts';
import { type ClientOptions, GitHub } from './github/client.ts';
import { findPull, type Head, openPull, type Pull, readPull, setBody } from './github/pulls.ts';
import { baseOf, contentsOf, type LandOptions, landAndPush, openBranch, shareOf } from './landing.ts';
import { ForgeError } from './problem.ts';
import { type Destination, findDestination, notGitHub } from './remote.ts';
import { landingNameOf, type Session } from './session.ts';
import { remoteTip } from './transport.ts';

export interface UpdateOptions extends ClientOptions, LandOptions {
  /** The user has asked, so it lands although no work has been kept since the last time. */
  asked?: boolean;
}

export interface Description {
  title: string;
  /** Given the body that the pull request has, since what a person wrote there stays. */
  body(earlier: string): string;
  draft?: boolean;
}

/**
 * Lands the kept work, pushes it, and opens or updates the pull request. The work is pushed even if the forge cannot be
 * asked. Returns the client if there is an open pull request to read.
 */
export async function updatePullRequest(session: Session, options: UpdateOptions = {}): Promise<GitHub | null> {
  const { run } = session;
  const { root, view, env } = run;
  if (!options.asked && !session.state.head && !view.iterations.some(isKeptWork)) return null;
  const destination = await findDestination(root, await baseOf(run, options.onto), env);
  const github = destination.github && new GitHub(destination.github.repository, env, options);

  let pull: Pull | null = null;
  const isAnswering =
    github !== null &&
    (await session.attempt(async () => {
      await github.waitUntil(session.state.problem?.until ?? 0);
      pull = await lookUp(session, github, destination);
    }));
  // An open pull request may have been pointed at another branch.
  if (options.onto === undefined && session.state.state === 'open')
    destination.base = session.state.base ?? destination.base;

  const work = keptWork(view);
  // A merge of the base is no reason to offer again what the user has closed.
  const isWanted =
    session.state.state !== 'closed' ||
    view.iterations.some((each) => isKeptWork(each) && !each.merge && each.n > session.state.through);
  if (options.asked || (session.state.work !== work && isWanted)) {
    await session.attempt(async () => {
      const pushed = await landAndPush(run, destination, options);
      const head = pushed && withHead(session, pushed.branch, pushed.head);
      const through = Math.max(lastEndedNumber(view), view.iterations.findLast(isKeptWork)?.n ?? 0);
      session.save({ ...head, base: destination.base, work, through });
    });
  }

  const isOffered = await offer(session, { github, isAnswering, seen: pull }, destination, async () => {
    const [contents, { secrets }] = [await contentsOf(run), session];
    return { title: titleOf(view, secrets), body: (earlier) => bodyOf(view, contents, secrets, earlier) };
  });
  return isOffered && isAnswering && session.state.state === 'open' ? github : null;
}

/** Opens or updates the pull request of the branch that was pushed. `false` when there is no such branch. */
export async function offer(
  session: Session,
  { github, isAnswering, seen }: { github: GitHub | null; isAnswering: boolean; seen: Pull | null },
  destination: Destination,
  description: () => Promise<Description>,
): Promise<boolean> {
  const { branch, state } = session.state;
  if (!branch || state === 'merged' || state === 'closed' || branch !== (await openBranch(session.run))) return false;
  try {
    if (!github) throw new ForgeError('manual', `${notGitHub(destination)}.`);
    if (isAnswering) await describe(session, github, destination, { branch, seen }, await description());
  } catch (error) {
    session.addProblem(error);
  }
  const manual = session.takeProblem('manual');
  if (manual) {
    const todo = `Open its pull request into ${destination.base} yourself${compareAddress(destination, branch)}`;
    const text = `${manual.message} ${branch} is pushed to ${destination.pushRemote}. ${todo}; "ouroboros report" prints a description.`;
    throw new ForgeError('manual', text);
  }
  return true;
}

/** The landing branch's open pull request. If that has ended, the next landing is told. */
export async function lookUp(session: Session, github: GitHub, destination: Destination): Promise<Pull | null> {
  const { run, state } = session;
  const branch = await openBranch(run);
  if (!branch) return null;
  const number = branch === state.branch ? state.number : null;
  const pull = await (number === null ? findPull(github, headOf(destination, branch)) : readPull(github, number));
  if (!pull) return null;
  if (pull.state === 'open') {
    // The forge can lag behind a push, so git is asked which is right.
    const head = pull.head === state.head ? pull.head : await remoteTip(run, destination.pushRemote, branch);
    session.save(withHead(session, branch, head ?? pull.head));
    savePull(session, pull);
    return pull;
  }
  const share = await shareOf(run, destination, pull);
  if (share === 'none' && number === null) return null;
  session.save({
    ...{ branch, head: pull.head, number: pull.number, url: pull.url, state: pull.state, base: pull.base },
    // What was pushed after the merge is in no pull request, so it lands again.
    ...(pull.state === 'merged' && share !== 'all' && { work: null }),
  });
  await markLanding(run.root, landingNameOf(run), branch, share === 'all' ? pull.state : 'closed');
  return null;
}

async function describe(
  session: Session,
  github: GitHub,
  destination: Destination,
  { branch, seen }: { branch: string; seen: Pull | null },
  { title, body, draft }: Description,
): Promise<void> {
  const head = headOf(destination, branch);
  const isSame = seen !== null && seen.number === session.state.number;
  const isCurrent = (pull: Pull): boolean => pull.body === body(pull.body);
  if (isSame && isCurrent(seen)) return;
  // It is read again, since someone may have edited the body, or merged it, while the checks ran.
  const pull = await (isSame ? readPull(github, seen.number) : findPull(github, head));
  if (pull?.state === 'open') {
    savePull(session, pull);
    if (!isCurrent(pull)) await setBody(github, pull.number, body(pull.body));
  } else if (!isSame) {
    const fields = { base: destination.base, title, body: body(''), draft: draft || undefined };
    savePull(session, await openPull(github, head, fields));
  }
}

function headOf({ github }: Destination, branch: string): Head {
  return { owner: github?.headOwner ?? '', branch };
}

/** What CI said of another commit no longer counts. */
export function withHead(session: Session, branch: string, head: string): Partial<Session['state']> {
  const { state } = session;
  if (state.branch === branch && state.head === head) return {};
  const isSame = state.branch === branch && state.state === 'open';
  return { branch, head, ...(!isSame && { number: null, url: null, state: null }), ...awaitingCi(session) };
}

function savePull(session: Session, { number, url, state, base }: Pull): void {
  session.save({ number, url, state, base, ...(number !== session.state.number && awaitingCi(session)) });
}

function awaitingCi({ run: { view } }: Session): Pick<Session['state'], 'headSince' | 'ci' | 'failed'> {
  return { headSince: Date.now(), ci: view.keepsPullRequest && !view.stopped ? 'pending' : null, failed: [] };
}

/** Changes when there is something new to land: work that was kept or undone, the user's edits, or a merge of the base. */
function keptWork({ iterations, notices }: RunView): string {
  const kept = iterations.filter(isKeptWork).map(({ work }) => work?.commit);
  const others = notices.filter(({ kind }) => kind === 'person_edit' || kind === 'merged').length;
  return digest(`${kept.join()} ${others}`, 16);
}

function compareAddress({ github, base }: Destination, branch: string): string {
  if (!github) return '';
  const { host, owner, name } = github.repository;
  return `, at https://${host}/${owner}/${name}/compare/${base}...${github.headOwner}:${branch}`;
}
