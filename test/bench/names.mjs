/** Each has a file in measures/. The table keeps this order. */
export const MEASURES = {
  night: 'always',
  backlog: 'always',
  handoff: 'always',
  iteration: 'always',
  sandbox: 'always',
  fallback: 'always',
  commands: 'always',
  start: 'always',
  land: 'always',
  page: 'by name',
  endurance: 'by name',
  memory: 'always',
  files: 'always',
  waiting: 'always',
  recovery: 'by name',
  pool: 'by name',
};
