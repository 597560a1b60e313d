import { join } from 'node:path';
import type { HarnessNeeds } from '../../process/sandbox/policy.ts';
import type { Environment } from '../../store/environment.ts';
import { homeOf } from './environment.ts';

/** What a harness needs inside the sandbox when a cloud account serves its model. */
export function cloudNeeds(uses: { aws: unknown; google: unknown }, env: Environment): Omit<HarnessNeeds, 'home'> {
  const needs = { hosts: [] as string[], variables: [] as string[], read: [] as string[] };
  const add = (host: string, prefix: string, ...paths: (string | undefined)[]): void => {
    needs.hosts.push(host);
    needs.variables.push(...Object.keys(env).filter((name) => name.startsWith(prefix)));
    needs.read.push(...paths.flatMap((path) => path || []));
  };
  const isOn = (value: unknown): boolean => Boolean(value) && value !== '0' && value !== 'false';
  const home = homeOf(env);
  if (isOn(uses.aws)) {
    const files = [env.AWS_CONFIG_FILE, env.AWS_SHARED_CREDENTIALS_FILE, env.AWS_WEB_IDENTITY_TOKEN_FILE];
    add('*.amazonaws.com', 'AWS_', join(home, '.aws'), ...files);
  }
  if (isOn(uses.google)) {
    const folder = env.CLOUDSDK_CONFIG || join(home, '.config/gcloud');
    add('*.googleapis.com', 'GOOGLE_', folder, env.GOOGLE_APPLICATION_CREDENTIALS);
  }
  return needs;
}
