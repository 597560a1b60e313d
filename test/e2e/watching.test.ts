import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandLine } from '../../core/shell.ts';
import { CLI } from '../support/host.ts';
import { night } from '../support/night.ts';
import { NO_TMUX, openTerminal } from '../support/tmux.ts';

test.skipIf(NO_TMUX)("top's keys steer, pause, resume and stop a real run, which ui and report then show", async () => {
  const project = night({ script: { actor: ({ n, gate }) => gate(`actor-${n}`) } });
  await project.ouroboros('run');
  await project.reached('actor-1');
  const terminal = openTerminal(project.root, project.home.env);
  terminal.type(`${commandLine(process.execPath, CLI, 'top')}\r`);
  await terminal.shows(/#1 actor running \(command\)/);

  terminal.type('sUse tabs, not spaces\r');
  await terminal.shows(/Sent\./);
  terminal.type('p');
  await terminal.shows(/then it pauses/);
  project.open('actor-1');
  await terminal.shows(/● paused.*#1 +kept.*p resume/s);
  terminal.type('p');
  await project.reached('actor-2');
  expect(project.prompt('actor', 2)).toContain('Use tabs, not spaces');

  terminal.type('x');
  await terminal.shows(/Stop the run\?/);
  terminal.type('!');
  await terminal.shows(/● stopped.*stopped on request/s);

  const { uiUrl } = project.home.state().cluster;
  expect(await project.ouroboros('ui')).toBe(`${uiUrl}/namespaces/default/workflows/${project.launch().workflowId}`);
  expect(await project.ouroboros('report')).toMatch(/You steered: Use tabs.*ouroboros land run/s);
  await project.ouroboros('report', '--html', join(project.folder, 'night.html'));
  expect(readFileSync(join(project.folder, 'night.html'), 'utf8')).toContain('Do the work, one unit at a time.');
});
