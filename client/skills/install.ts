import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { digest } from '../../activities/store/digest.ts';
import { readText } from '../../activities/store/files.ts';
import type { Skill } from './skills.ts';

export type Installed = 'written' | 'updated' | 'current' | 'edited';

const SEAL = /\n<!-- ouroboros skills install: ([0-9a-f]+)\b.*-->\n*$/;

/** Writes the skill's file, unless a person has written or edited the one that is there. */
export function installSkill(skill: Skill, file: string): Installed {
  const text = sealed(skill);
  // Git may have changed the line ends, which is no edit.
  const found = readText(file)?.replaceAll('\r\n', '\n');
  if (found === text) return 'current';
  if (found !== undefined && SEAL.exec(found)?.[1] !== digest(found.replace(SEAL, ''), 16)) return 'edited';
  mkdirSync(dirname(file), { recursive: true });
  // In place, so that a link into the user's dotfiles stays one.
  writeFileSync(file, text);
  return found === undefined ? 'written' : 'updated';
}

/** The last line holds a digest of the rest, by which any later version can tell whether the file was edited. */
function sealed({ name, description, body }: Skill): string {
  const text = `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n${body}`;
  return `${text}\n<!-- ouroboros skills install: ${digest(text, 16)}. Once edited, this file is left alone. -->\n`;
}
