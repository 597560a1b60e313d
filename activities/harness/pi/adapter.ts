import type { Adapter } from '../adapter.ts';
import { invoke } from './invoke.ts';
import { probe } from './login.ts';
import { namedProvider } from './provider.ts';
import { reducer } from './reducer.ts';

export const pi: Adapter = {
  name: 'pi',
  efforts: ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'],
  hasGoal: false,
  canResume: true,
  countsTokens: true,
  skillFolders: { project: '.agents/skills', user: '.agents/skills' },
  account: (entry) => `pi-${namedProvider(entry) ?? 'default'}`,
  probe,
  invoke,
  reducer,
  interactive: (prompt) => ({ file: 'pi', args: ['--', prompt] }),
};
