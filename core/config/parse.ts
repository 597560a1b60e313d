import { UsageError } from '../errors.ts';
import { isMap } from '../is-map.ts';
import { refuseConflict, stripPasteArtifacts, unixText } from './clean-text.ts';
import { configJsonSchema } from './json-schema.ts';
import { listProblems, type Problem } from './problem.ts';
import { fromPython } from './python.ts';
import { writtenSecrets } from './roles.ts';
import { type Config, configSchema } from './schema.ts';
import { findUnknownKeys, pathName } from './unknown-keys.ts';
import { type Path, readYaml } from './yaml.ts';

export interface ParsedConfig {
  config: Config;
  /** What was ignored, each as `file:line: text`. */
  notes: string[];
  /** The file sets `scribe`, for which a backlog has another default. */
  setsScribe?: true;
  /** The file itself switches the sandbox off, which a backlog of issues otherwise has on. */
  sandboxOff?: true;
}

/** Throws a `UsageError` that lists the problems, each as `file:line: cause. remedy`. */
export function parseConfig(
  text: string,
  { file, harnesses }: { file: string; harnesses: readonly string[] },
): ParsedConfig {
  const clean = stripPasteArtifacts(unixText(text));
  refuseConflict(
    clean.split('\n').map((raw, index) => ({ raw, number: index + 1 })),
    file,
  );
  const { value, lineOf, notes } = fromPython(readYaml(clean, file));
  const locate = ({ path, message }: { path: Path; message: string }): Problem => ({ line: lineOf(path), message });

  const unknown = findUnknownKeys(value, configJsonSchema(harnesses));
  // A mistyped key also causes schema errors, so report it first and alone.
  const fatal = unknown.filter((key) => key.fatal);
  if (fatal.length > 0) throw new UsageError(listProblems(file, fatal.map(locate)).join('\n'));

  const result = configSchema(harnesses).safeParse(value);
  if (!result.success) {
    const problems = result.error.issues.map(({ path, message }) =>
      locate({ path, message: path.length > 0 ? `${pathName(path)}: ${message}` : message }),
    );
    throw new UsageError(listProblems(file, problems).join('\n'));
  }
  const warnings = [...unknown, ...writtenSecrets(result.data.roles)].map(locate);
  const written = isMap(value) ? value : {};
  const enabled = isMap(written.sandbox) ? written.sandbox.enabled : written.sandbox;
  return {
    config: result.data,
    notes: [...listProblems(file, notes), ...listProblems(file, warnings)],
    ...('scribe' in written && { setsScribe: true }),
    ...((enabled ?? null) !== null && !result.data.sandbox.enabled && { sandboxOff: true }),
  };
}
