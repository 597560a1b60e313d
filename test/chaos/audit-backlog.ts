/** The branch of an `eventfulBacklog` has each task that is done, once and whole, and never had a broken one. */
export function auditBranch(run) {
  const { tasks, iterations } = run.view();
  const done = tasks.filter(({ state }) => state === 'done').map(({ id }) => id);
  const files = run.git('ls-files', ':!.ouroboros', ':!README.md', ':!TASKS.md', ':!registry').split('\n');
  const registry = run.read('registry').split('\n').slice(0, -1).sort();
  const registered = done.filter((id) => Number(id.replace('task-', '')) % 4 < 2).sort();
  const arrivals = (id) => iterations.filter(({ task }) => task === id).length;
  const dirt = run.git('status', '--porcelain');
  return [
    done.length === 0 && 'No task arrived.',
    ...tasks.map(({ id, state, reason }) => state === 'failed' && `${id} failed: ${reason}`),
    ...done.map((id) => run.read(`${id}.txt`) !== `${id}\n` && `The work of ${id} is lost.`),
    ...done.map((id) => arrivals(id) !== 1 && `${id} arrived ${arrivals(id)} times.`),
    ...files.map((file) => file && !done.includes(file.replace('.txt', '')) && `${file} should not be in the tree.`),
    registry.join() !== registered.join() && `The registry has ${registry}, and should have ${registered}.`,
    run.git('log', '--format=%h', '--', 'broken') && 'The branch once held a change that fails its check.',
    dirt && `The checkout is not clean: ${dirt}`,
  ];
}
