import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

/** The saved environment is that of the developer's shell. */
const LEFT_OUT = /^(environment\.json|harness-settings$|reserve$)/;

/** Copies what shows why a run went wrong: the faults, the logs, the database, and each run's state, repository and trace. */
export function keepEvidence({ home, runs }, strikes, folder) {
  rmSync(folder, { recursive: true, force: true });
  copy(join(home.folder, 'logs'), folder);
  copy(join(home.folder, 'server'), join(folder, 'server'));
  writeFileSync(join(folder, 'faults.jsonl'), strikes.map((strike) => `${JSON.stringify(strike)}\n`).join(''));
  for (const [index, run] of runs.entries()) {
    const state = join(home.folder, 'runs', run.launch().runId);
    for (const [name, path] of Object.entries({ state, repository: run.root, trace: join(run.folder, 'trace') })) {
      copy(path, join(folder, `run-${index + 1}`, name));
    }
    for (const { task, launch } of run.taskRuns?.() ?? [])
      copy(join(home.folder, 'runs', launch().runId), join(folder, `run-${index + 1}`, task));
  }
}

/** A live run removes files while they are being copied. */
function copy(from, to, tries = 5) {
  try {
    cpSync(from, to, { recursive: true, preserveTimestamps: true, filter: (path) => !LEFT_OUT.test(basename(path)) });
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    if (tries > 1) copy(from, to, tries - 1);
  }
}
