// The sandbox's library is in a bundle of its own, so that a run without a sandbox never loads it.
import { chmod, copyFile } from 'node:fs/promises';

export const sandboxApart = {
  name: 'sandbox-apart',
  setup: (on) =>
    on.onResolve({ filter: /\/confine\.ts$/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { path: './sandbox.js', external: true } : undefined,
    ),
};

/** Only intercepting TLS needs node-forge, which would take longer to load than all the rest. */
export const bundleSandbox = {
  name: 'sandbox-runtime',
  setup(build) {
    build.onResolve({ filter: /^node-forge$/ }, ({ path }) => ({ path, namespace: 'left-out' }));
    build.onLoad({ filter: /./, namespace: 'left-out' }, () => ({
      contents: 'export default { pki: {}, asn1: { Class: {}, Type: {} } };',
    }));
  },
};

/** The library's native program, which closes Unix sockets to a command on Linux. */
export async function copySandboxFiles(folder) {
  for (const arch of ['x64', 'arm64']) {
    const source = new URL(
      `../vendor/seccomp/${arch}/apply-seccomp`,
      import.meta.resolve('@anthropic-ai/sandbox-runtime'),
    );
    await copyFile(source, `${folder}/apply-seccomp-${arch}`);
    await chmod(`${folder}/apply-seccomp-${arch}`, 0o755);
  }
}
