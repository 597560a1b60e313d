import { namedSecrets } from '../../core/redact.ts';
import { secretsCommitted } from '../git/credentials.ts';
import type { Span } from '../git/ledger.ts';
import { notice } from '../journal/write.ts';
import { savedEnvironment } from '../run/environment.ts';
import type { Launch } from '../run/launch.ts';

/** Tells of what may be a secret, but was too doubtful to be taken out of the actor's work. */
export async function noteCommittedSecrets(launch: Launch, n: number, span: Span): Promise<void> {
  const found = await secretsCommitted(launch.dir, span, namedSecrets(savedEnvironment(launch.runId)));
  if (found.length === 0) return;
  const names = found.map(([name]) => name).join(' and ');
  const text = `The actor committed the value of ${names}. If it is a secret, revoke it: it stays in the branch's history.`;
  notice(launch, n, { kind: 'secret', text });
}
