import { proxyActivities } from '@temporalio/workflow';
import type { Night, ScheduleSteps } from '../core/schedule/night.ts';

const { startNight } = proxyActivities<ScheduleSteps>({
  startToCloseTimeout: '2 hours',
  heartbeatTimeout: '5 seconds',
  retry: { initialInterval: '1 second', maximumInterval: '30 seconds' },
});

/** What a Temporal Schedule starts. The run that the host then launches is a workflow of its own, and outlives this one. */
export function scheduledLaunch(id: string): Promise<Night['outcome'] | null> {
  return startNight(id);
}
