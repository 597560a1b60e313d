import type { Adapter } from '../adapter.ts';
import { SHARED_SKILL_FOLDERS } from '../environment.ts';
import { inspect } from './inspect.ts';
import { invoke } from './invoke.ts';
import { loginVariables, probe } from './login.ts';
import { sandboxNeeds } from './needs.ts';
import { namedProvider } from './provider.ts';
import { reducer } from './reducer.ts';
import { saveSettings } from './save-settings.ts';

export const pi: Adapter = {
  name: 'pi',
  efforts: ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'],
  hasGoal: false,
  canResume: true,
  countsTokens: true,
  skillFolders: SHARED_SKILL_FOLDERS,
  account: (entry) => `pi-${namedProvider(entry) ?? 'default'}`,
  loginVariables,
  probe,
  inspect,
  saveSettings,
  invoke,
  reducer,
  sandboxNeeds,
  interactive: (prompt) => ({ file: 'pi', args: ['--', prompt] }),
};
