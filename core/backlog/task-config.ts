import type { Config } from '../config/schema.ts';

interface TaskLaunch {
  run: string;
  branch: string;
  /** Its branch is there from an earlier launch, so the backlog's has moved since. */
  continued: boolean;
  /** The backlog's own charter, which to the task's run would be a file like any other. */
  backlogCharter: string | null;
}

/** The config of a task's run. The stops of cost and usage stay, since a task reads both from what all tasks share. */
export function taskConfig(backlog: Config, { run, branch, continued, backlogCharter }: TaskLaunch): Config {
  return {
    ...backlog,
    run,
    idle_interval: 0,
    protect: backlogCharter ? [...backlog.protect, backlogCharter.replace(/^!/, './!')] : backlog.protect,
    git: { ...backlog.git, branch, follow_base: continued, pull_request: false, tag_on_accept: false },
    stop: {
      ...backlog.stop,
      after: null,
      until: null,
      on_done_accepted: 1,
      max_iterations: backlog.tasks.max_iterations,
    },
  };
}
