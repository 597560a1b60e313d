/**
 * Each has a file in measures/. Its rows go to the page's `costs` table, in this order, unless it has a table of its own.
 * One that is `slow` runs only when it is named.
 */
export const MEASURES = {
  night: { table: 'night' },
  backlog: { table: 'backlog' },
  waste: { table: 'waste' },
  handoff: { table: 'handoff' },
  iteration: {},
  history: {},
  disk: {},
  sandbox: {},
  fallback: {},
  commands: {},
  start: {},
  land: {},
  page: { slow: true },
  endurance: { slow: true },
  memory: {},
  files: {},
  waiting: {},
  recovery: { slow: true },
  pool: { slow: true },
};
