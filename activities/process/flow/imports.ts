// Node's module hooks for a flow. Its files come from the launch's copy, under the URLs that they had, so a stack
// trace names the user's file and a package is found where the user installed it.

import type { LoadHook, ResolveHook } from 'node:module';
import type { FlowSource } from '../../../core/flows/user/protocol.ts';
import { importedUrl } from './imported-url.ts';

let source: FlowSource;

export function initialize(given: FlowSource): void {
  source = given;
}

export const resolve: ResolveHook = (specifier, context, next) => {
  const { parentURL = '' } = context;
  if (specifier === source.entry) return { url: specifier, shortCircuit: true };
  const url = parentURL in source.files ? importedUrl(specifier, parentURL) : null;
  if (url === null) return next(specifier, context);
  if (url in source.files) return { url, shortCircuit: true };
  throw new Error(`"${specifier}" was not copied at the launch. Import it with a statement at the top of the file.`);
};

export const load: LoadHook = (url, context, next) => {
  if (!(url in source.files)) return next(url, context);
  return { format: url.endsWith('.json') ? 'json' : 'module', source: source.files[url], shortCircuit: true };
};
