import { namedSecrets } from '../../core/redact.ts';
import { gitBytes } from '../git/command.ts';
import type { Span } from '../git/ledger.ts';
import { notice } from '../journal/write.ts';
import { savedEnvironment } from '../run/environment.ts';
import type { Launch } from '../run/launch.ts';

const MOST_BYTES = 8 * 2 ** 20;

/** Tells of a secret that the actor itself put in a file or a commit message. The loop rewrites neither. */
export async function noteCommittedSecrets(launch: Launch, n: number, { from, to }: Span): Promise<void> {
  const secrets = namedSecrets(savedEnvironment(launch.runId));
  if (secrets.length === 0) return;
  const log = ['log', '--patch', '--unified=0', '--format=%B', '--no-ext-diff', '--no-textconv', '--no-color'];
  const { stdout } = await gitBytes(launch.dir, [...log, `${from}..${to}`, '--'], { maxBytes: MOST_BYTES });
  const added = stdout.toString().replace(/^[-@].*/gm, '');
  const names = secrets.filter(([, value]) => added.includes(value)).map(([name]) => name);
  if (names.length === 0) return;
  const text = `The actor committed the value of ${names.join(' and ')}. Revoke it: it stays in the branch's history.`;
  notice(launch, n, { kind: 'secret', text });
}
