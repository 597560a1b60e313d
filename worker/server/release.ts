import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { fetchThrough, proxyFor } from '../../activities/store/proxy.ts';
import { messageOf } from '../../core/errors.ts';
import type { Report } from '../host/plan.ts';
import { runProgram } from './programs.ts';

export const PINNED = { cliVersion: '1.7.0', serverVersion: '1.31.0' };

const SHA256: Record<string, string> = {
  linux_amd64: '8b5de72e622f4ae062d0d5d948ca398de6212d63b2f25766a1cb810a3dc2d0ed',
  linux_arm64: 'f78d8cf0353b4e04c9024f11e66eaba372f07efe9956de0f41cf03bd31c302f3',
  darwin_amd64: 'a289156e464bdbb667a125b5e94abeab98a74814771ea4828731970cab4e907c',
  darwin_arm64: '88a59ea7b1a51309a873e2a914360865123d5b36528d55f8d7c34c6d79007fda',
};
const BAR_STEPS = 10;

export interface Release {
  url: string;
  sha256: string;
}

export function pinnedRelease(): Release {
  const target = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const sha256 = SHA256[target];
  if (!sha256) throw new Error(`there is none for ${target}`);
  const version = PINNED.cliVersion;
  const url = `https://github.com/temporalio/cli/releases/download/v${version}/temporal_cli_${version}_${target}.tar.gz`;
  return { url, sha256 };
}

/** Downloads the archive into the folder, and unpacks the program only if the checksum is right. */
export async function downloadRelease({ url, sha256 }: Release, folder: string, report: Report): Promise<string> {
  const archive = join(folder, 'temporal.tar.gz');
  const found = await download(url, archive, report);
  if (found !== sha256) throw new Error(`${url} should have the SHA-256 ${sha256}, but has ${found}`);
  await runProgram('tar', ['-xzf', archive, '-C', folder, 'temporal']);
  return join(folder, 'temporal');
}

async function download(url: string, file: string, report: Report): Promise<string> {
  const response = await fetchThrough(proxyFor(new URL(url), process.env), new URL(url)).catch((error: Error) => {
    throw new Error(`${url} is out of reach (${messageOf(error.cause ?? error)})`);
  });
  if (!response.ok || !response.body) throw new Error(`${url} answered ${response.status}`);
  const total = Number(response.headers.get('content-length'));
  const hash = createHash('sha256');
  const output = await open(file, 'w');
  let [received, shown] = [0, 0];
  try {
    for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      await output.appendFile(chunk);
      received += chunk.length;
      const steps = total ? Math.floor((BAR_STEPS * received) / total) : 0;
      if (steps > shown) report(`[${'##'.repeat(steps).padEnd(2 * BAR_STEPS)}] ${(received / 1e6).toFixed(1)} MB`);
      shown = steps;
    }
  } finally {
    await output.close();
  }
  return hash.digest('hex');
}
