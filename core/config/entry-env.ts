// The `env` of a role or a fallback. The config is committed, so a value is a template that names variables of the
// launching shell.

import { secretsIn } from '../secrets/variables.ts';

export type EntryEnv = Record<string, string>;

const REFERENCE = /\$(?:\$|\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;

/** The shell's variables that a value names, as `${NAME}` or `$NAME`. */
export function referencesIn(template: string): string[] {
  return [...template.matchAll(REFERENCE)].flatMap(([, braced, bare]) => braced ?? bare ?? []);
}

/** Fills in `~` and the variables, once: what a variable holds is never expanded. `$$` is a dollar sign. */
export function expand(template: string, shell: Record<string, string>, home: string): string {
  return template
    .replace(/^~(?=$|[/:])|(?<=:)~(?=\/)/g, () => home.replaceAll('$', () => '$$'))
    .replace(REFERENCE, (_, braced?: string, bare?: string) => {
      const name = braced ?? bare;
      return name === undefined ? '$' : (shell[name] ?? '');
    });
}

/** Why this cannot be an entry's variable, or `null`. It never quotes the value, which may be a secret. */
export function problemWithVariable(name: string, template: string): string | null {
  if (!/^[A-Za-z_]\w*$/.test(name) || name === '__proto__')
    return 'expected the name of a variable: letters, digits and "_", as in CLAUDE_CONFIG_DIR: ~/.claude-work.';
  if (/^(?:PWD|OUROBOROS_(?:HOME|ROLE|RUN|ITERATION|TURN|MODEL|EFFORT|ENTRY_\w*))$/.test(name))
    return 'the loop sets this variable for each turn. Leave it out.';
  if (template.includes('\0')) return 'a variable cannot hold a NUL character.';
  if (/^~[^/:]/.test(template)) return 'only your own home can be written with "~", as in ~/folder.';
  if (/\$[({]/.test(template.replace(REFERENCE, '')))
    return `no shell reads this value, so expected only \${NAME} or $NAME after a dollar sign. Write $$ for the sign itself.`;
  return null;
}

/** Whether the file itself holds a secret here, and not just the name of a variable that does. */
export function holdsSecret(name: string, template: string): boolean {
  const secrets = secretsIn({ [name]: template.replace(REFERENCE, '') });
  // Beside a reference, plain text is a prefix such as "Bearer".
  return secrets.some(({ sure }) => sure || referencesIn(template).length === 0);
}
