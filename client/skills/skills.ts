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
