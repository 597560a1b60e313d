import type { Config } from '../../core/config/schema.ts';
import type { RunView } from '../../core/journal/view.ts';
import { describeRefusal } from '../../core/sandbox/describe.ts';
import { isLoopback, OPEN_NETWORK, parseHostRule } from '../../core/sandbox/hosts.ts';
import { bullets, section } from './prompt.ts';

const REFUSALS_TOLD = 10;

/** What the actor of iteration `n` cannot do, and what was refused since the last one began. */
export function actorSandbox({ sandbox }: Config, view: RunView, n: number): string {
  if (!sandbox.enabled) return '';
  const isLocal = (entry: string): boolean => isLoopback(parseHostRule(entry)?.host ?? '');
  const [local, hosts] = [sandbox.network.filter(isLocal), sandbox.network.filter((entry) => !isLocal(entry))];
  const reach = hosts.includes(OPEN_NETWORK) ? 'the internet' : hosts.join(', ') || 'no host';
  const refused = view.refusals.filter((each) => each.n >= n - 1).slice(-REFUSALS_TOLD);
  return section(
    'The sandbox',
    bullets([
      `You can write only in ${['this checkout', '$TMPDIR', ...sandbox.write].join(', ')}. \`.git\` and agents' settings, such as \`.claude\`, are read-only: git can show and diff, but not stage, commit or push. Undo an edit with \`git diff FILE | git apply -R\`.`,
      `You can reach ${reach}, through the proxy in $HTTPS_PROXY. Servers that you start on localhost work. Other servers on this machine${local.length > 0 ? ` (but for ${local.join(', ')})` : ''}, Unix sockets and the owner's credentials are out of reach.`,
      'Do not try to get round a refusal. If the work needs what was refused, say so in your report.',
      refused.length > 0 && `Refused last time: ${refused.map(describeRefusal).join('; ')}.`,
    ]),
  );
}

/** For the critic and the scribe. */
export function readerSandbox({ sandbox }: Config): string {
  return section(
    'The sandbox',
    sandbox.enabled &&
      'You have a shell, and can run the tests. The checkout is read-only, so run whatever must write there in a copy under $TMPDIR. The actor has the same sandbox with the checkout writable: it cannot commit, push or use credentials.',
  );
}

/** A command that restores work, in a form that does not write to git's index. */
export function withoutIndex(restore: string, { sandbox }: Config): string {
  const saved = sandbox.enabled && /^git cherry-pick --no-commit (\S+)$/.exec(restore)?.[1];
  return saved ? `git diff-tree -p --binary --no-commit-id ${saved} | git apply` : restore;
}
