import type { Config } from '../../core/config/schema.ts';
import type { CheckResult } from '../../core/loop/check-state.ts';
import { charterInForce } from '../store/charter.ts';
import { digest } from '../store/digest.ts';
import type { Launch } from '../store/launch.ts';

export interface Check extends Pick<CheckResult, 'id' | 'kind'> {
  name: string;
  run: string;
  timeout: number | null;
}

export const CRITERION_TIMEOUT_MS = 10 * 60_000;

/** The config's checks, the criteria's, and last the metric. One whose command changes is a new check, with a new id. */
export function checksOf(launch: Launch): Check[] {
  const { metric } = launch.config;
  return [
    ...configuredChecks(launch.config),
    ...charterInForce(launch).criteria.flatMap(({ id, check }): Check[] =>
      check
        ? [{ id, kind: 'criterion', name: id, run: check.run, timeout: check.timeout ?? CRITERION_TIMEOUT_MS }]
        : [],
    ),
    ...(metric
      ? [
          {
            id: digest([metric.goal, metric.run, metric.pattern].filter(Boolean).join('\0'), 12),
            kind: 'metric' as const,
            name: 'metric',
            run: metric.run,
            timeout: metric.timeout,
          },
        ]
      : []),
  ];
}

export function configuredChecks({ checks }: Config): Check[] {
  return checks.map((check) => ({ ...check, id: digest(`${check.name}\0${check.run}`, 12), kind: 'check' }));
}
