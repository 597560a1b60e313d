import { UsageError } from '../../core/errors.ts';

export type CheckName =
  | 'git'
  | 'config'
  | 'run'
  | 'charter'
  | 'harness'
  | 'sandbox'
  | 'pull_request'
  | 'server'
  | 'service'
  | 'notifications';

/** What one check saw. A fault stops `run`, and a note does not. Both name the remedy. */
export interface Finding {
  check: CheckName;
  level: 'ok' | 'note' | 'fault';
  message: string;
}

/** Gathers findings, so that one fault does not hide the next. */
export interface Findings {
  all: Finding[];
  add(check: CheckName, level: Finding['level'], ...messages: string[]): void;
  /** Returns the call's result, or records a fault and returns `null` if it rejects its input. */
  attempt<T>(check: CheckName, call: () => T | Promise<T>): Promise<T | null>;
}

export function gatherFindings(): Findings {
  const all: Finding[] = [];
  const add: Findings['add'] = (check, level, ...messages) => {
    all.push(...messages.map((message) => ({ check, level, message })));
  };
  const attempt: Findings['attempt'] = async (check, call) => {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      add(check, 'fault', error.message);
      return null;
    }
  };
  return { all, add, attempt };
}

export function messagesAt(level: Finding['level'], findings: Finding[]): string[] {
  return findings.filter((finding) => finding.level === level).map(({ message }) => message);
}
