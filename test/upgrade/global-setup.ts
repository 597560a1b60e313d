import { buildRelease, RELEASES } from './releases.ts';

export default async function setup() {
  for (const release of RELEASES) await buildRelease(release);
  // Reading these can double the time that Node takes to start, and nothing more is downloaded.
  delete process.env.NODE_EXTRA_CA_CERTS;
}
