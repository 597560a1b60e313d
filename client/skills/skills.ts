import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { digest } from '../../activities/store/digest.ts';
import { readText } from '../../activities/store/files.ts';
import interview from '../design/interview.md';
import check from './check.md';
import launch from './launch.md';

export interface Skill {
  name: string;
  /** All that an agent sees until it chooses the skill. */
  description: string;
  body: string;
}

export const SKILLS: Skill[] = [
  {
    name: 'ouroboros-design',
    description:
      'Interview the user and write or revise the charter and config of an Ouroboros run. Use when the user wants to plan an overnight or unattended run on this repository.',
    body: interview,
  },
  {
    name: 'ouroboros-launch',
    description:
      'Check and start an Ouroboros run. Use when the user asks to start, launch or continue an overnight or unattended run.',
    body: launch,
  },
  {
    name: 'ouroboros-check',
    description:
      'Tell how an Ouroboros run is going or how it went, and steer or stop it. Use when the user asks about their overnight run.',
    body: check,
  },
];

export type Installed = 'written' | 'updated' | 'current' | 'edited';

const DIGEST_LINE = /\n<!-- ouroboros skills install: ([0-9a-f]+)\b.*-->\n*$/;

/** Writes the skill's file, unless the user wrote or edited the existing one. */
export function installSkill(skill: Skill, file: string): Installed {
  const text = withDigest(skill);
  // Git may have changed the line ends, which is no edit.
  const found = readText(file)?.replaceAll('\r\n', '\n');
  if (found === text) return 'current';
  if (found !== undefined && DIGEST_LINE.exec(found)?.[1] !== digest(found.replace(DIGEST_LINE, ''), 16))
    return 'edited';
  mkdirSync(dirname(file), { recursive: true });
  // Written in place, to preserve a symlink into the user's dotfiles.
  writeFileSync(file, text);
  return found === undefined ? 'written' : 'updated';
}

/** The last line holds a digest of the rest, so that later versions can detect edits. */
function withDigest({ name, description, body }: Skill): string {
  const text = `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n${body}`;
  return `${text}\n<!-- ouroboros skills install: ${digest(text, 16)}. Once edited, this file is left alone. -->\n`;
}
