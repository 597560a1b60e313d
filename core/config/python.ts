import { isMap } from '../is-map.ts';
import { oneLine } from '../text.ts';
import type { Problem } from './problem.ts';
import type { ParsedYaml } from './yaml.ts';

const UNUSED_KEYS = [
  ...['backend', 'launcher', 'profile', 'publication', 'mode', 'overseer', 'handoff', 'plan', 'memory'],
  ...['graph.budget_units', 'hypergraph.budget_units', 'report.poll', 'loop.kind'],
  ...['reporter', 'overseer', 'maintainer', 'planner', 'worker', 'writer'].map((role) => `roles.${role}`),
];

/** Converts a Python Ouroboros config, with notes on what is ignored. */
export function fromPython(written: ParsedYaml): ParsedYaml & { notes: Problem[] } {
  if (!isMap(written.value)) return { ...written, notes: [] };
  const value = { ...written.value };
  if (value.loop === 'standard' || value.loop === 'worker-writer') value.loop = { kind: value.loop };

  const notes: Problem[] = [];
  const recast = isMap(value.loop) && value.loop.kind === 'worker-writer' ? asTwoTurnLoop(value) : {};
  const unused: { name: string; line: number }[] = [];
  for (const name of UNUSED_KEYS) {
    const path = name.split('.');
    const [outer = '', inner] = path;
    const holder = inner ? value[outer] : value;
    if (!isMap(holder) || !((inner ?? outer) in holder)) continue;
    const message = warning(name, holder[inner ?? outer]);
    delete holder[inner ?? outer];
    if (message) notes.push({ line: written.lineOf(path), message });
    else unused.push({ name, line: written.lineOf(path) });
  }

  const renamed = 'hypergraph' in value && !('graph' in value);
  if (renamed) value.graph = value.hypergraph;
  else if ('hypergraph' in value) unused.push({ name: 'hypergraph', line: written.lineOf(['hypergraph']) });
  delete value.hypergraph;

  unused.sort((a, b) => a.line - b.line);
  if (unused[0]) {
    const names = unused.map(({ name }) => name).join(', ');
    notes.push({
      line: unused[0].line,
      message: `keys of the Python Ouroboros that mean nothing here are ignored: ${names}.`,
    });
  }
  const lineOf: ParsedYaml['lineOf'] = (path) => {
    const role = path[0] === 'roles' && recast[String(path[1])];
    if (role) return written.lineOf(['roles', role, ...path.slice(2)]);
    return written.lineOf(renamed && path[0] === 'graph' ? ['hypergraph', ...path.slice(1)] : path);
  };
  return { value, lineOf, notes };
}

/**
 * In that loop the Python Ouroboros calls only the worker and the writer, whatever its other keys say.
 * Returns the name under which each moved role was written.
 */
function asTwoTurnLoop(value: Record<string, unknown>): Record<string, string> {
  const { kind: _kind, ...loop } = value.loop as Record<string, unknown>;
  const roles = isMap(value.roles) ? { ...value.roles } : {};
  const moved = Object.entries({ actor: 'worker', critic: 'writer' }).filter(([, python]) => python in roles);
  for (const [role, python] of moved) {
    roles[role] = roles[python];
    delete roles[python];
  }
  Object.assign(value, { loop, critic: 'agent', scribe: 'critic' }, moved.length > 0 && { roles });
  return Object.fromEntries(moved);
}

/** For a setting whose loss the user would notice. */
function warning(name: string, value: unknown): string | null {
  if (typeof value !== 'string') return null;
  if (name === 'memory' && !['auto', 'files', 'handoff'].includes(value)) {
    return `memory names the outside graph store "${oneLine(value, 40)}", which is not imported. The memory is in .ouroboros/graph/.`;
  }
  if (name === 'loop.kind' && value !== 'standard') {
    return `the "${oneLine(value, 40)}" loop is not available. The actor, critic and scribe run instead.`;
  }
  return null;
}
