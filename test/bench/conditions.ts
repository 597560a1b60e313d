import { availableParallelism, cpus, loadavg, release, totalmem } from 'node:os';
import { version } from '../../package.json';
import { findServerBinary } from '../../worker/server/binary.ts';
import { git } from '../support/scratch.ts';
import { RELEASE } from './builds.ts';
import { PINS } from './loops/install.ts';

/** The date, the build and the machine; and in `full`, the tools' versions and the load too. */
export async function conditions(loadBefore) {
  const { serverVersion } = await findServerBinary(null, console.error);
  const brief = [
    new Date().toISOString().slice(0, 10),
    version === RELEASE.version ? `a build after ${version}` : `version ${version}`,
    `${availableParallelism()} cores of ${cpus()[0].model}`,
    `${Math.round(totalmem() / 2 ** 30)} GiB`,
  ];
  const rest = [
    `Linux ${release().split('-')[0]}`,
    `Node ${process.versions.node}`,
    `Temporal server ${serverVersion}`,
    git('.', '--version').replace(' version', ''),
    ...Object.entries(PINS).map((pin) => pin.join(' ')),
    `load average ${loadBefore.toFixed(1)} before and ${loadavg()[0].toFixed(1)} after`,
  ];
  return { brief: brief.join(', '), full: [...brief, ...rest].join(', ') };
}
