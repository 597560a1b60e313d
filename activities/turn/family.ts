import type { ProcessIdentity } from './identity.ts';
import { NO_TURN } from './marker.ts';
import { type ProcessRow, processesSince } from './process-table.ts';

/** What proves a process to be a turn's. Tools leave the agent's group, and some clear their environment. */
export interface Family {
  supervisor: ProcessIdentity;
  marker: string;
  /** The members at the last look. */
  members: ProcessIdentity[];
  /** The agent's session. Only its live supervisor can vouch that the number has not been handed out again. */
  session: number | null;
}

/** Finds, and remembers, the processes that are marked or already known, with their children and their sessions. */
export function findMembers(family: Family, wanted = (_: ProcessRow): boolean => true): ProcessIdentity[] {
  const { supervisor, marker, session } = family;
  const known = new Map(family.members.map(({ pid, started }) => [pid, started]));
  const rows = processesSince(supervisor).filter(
    ({ identity, markers }) => identity.pid !== process.pid && markers.at(-1) !== NO_TURN,
  );
  const isProven = ({ identity, markers, leader }: ProcessRow): boolean =>
    markers.includes(marker) || known.get(identity.pid) === identity.started || leader === session;

  // A set's iterator also visits what is added on the way.
  const members = new Set(rows.filter(isProven));
  for (const { identity } of members) {
    for (const row of rows) if (row.parent === identity.pid || row.leader === identity.pid) members.add(row);
  }
  family.members = [...members].map(({ identity }) => identity);
  return [...members].filter(wanted).map(({ identity }) => identity);
}
