// Temporal's SDK is bundled like any other library, because loading its thousand files one by one is slow.
import { copyFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const sdkFile = (path) => fileURLToPath(new URL(path, import.meta.resolve('@temporalio/worker')));

/** The SDK's worker looks for these beside itself, by name. */
export const SDK_ENTRY_POINTS = {
  'workflow-worker-thread': sdkFile('workflow/workflow-worker-thread.js'),
  'workflow-log-interceptor': sdkFile('workflow-log-interceptor.js'),
};

/** It reads this beside itself too, to map a workflow's stack traces. */
export function copySdkFiles(folder) {
  return copyFile(
    createRequire(sdkFile('index.js')).resolve('source-map/lib/mappings.wasm'),
    `${folder}/mappings.wasm`,
  );
}

export const bundleSdk = {
  name: 'temporal-sdk',
  setup(build) {
    // The native core stays in its package, which is the one dependency that an installation has.
    build.onResolve({ filter: /^\.\/releases\/.*\.node$/ }, ({ path }) => ({
      path: `@temporalio/core-bridge/${path.slice(2)}`,
      external: true,
    }));
    // Workflows are bundled by the build, so a worker never calls these.
    build.onResolve({ filter: /^(webpack|memfs|unionfs)$/ }, ({ path }) => ({ path, namespace: 'left-out' }));
    build.onLoad({ filter: /./, namespace: 'left-out' }, () => ({ contents: 'module.exports = {};' }));
  },
};
