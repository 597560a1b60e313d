import { availableParallelism, cpus, loadavg, release, totalmem } from 'node:os';
import { version } from '../../package.json';
import { findServerBinary } from '../../worker/server/binary.ts';
import { git } from '../support/scratch.ts';
import { PINS } from './loops/install.ts';

/** The machine, the versions and the load, in one line. */
export async function conditions(loadBefore) {
  const { serverVersion } = await findServerBinary(null, console.error);
  const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const versions = [
    `Ouroboros ${version}`,
    `Node ${process.versions.node}`,
    `Temporal server ${serverVersion}`,
    git('.', '--version').replace(' version', ''),
    ...Object.entries(PINS).map((pin) => pin.join(' ')),
  ];
  const load = `Load average ${loadBefore.toFixed(1)} before and ${loadavg()[0].toFixed(1)} after`;
  return `${machine}, Linux ${release().split('-')[0]}. ${versions.join(', ')}. ${load}.`;
}
