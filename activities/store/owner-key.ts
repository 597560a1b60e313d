import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from 'node:crypto';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { TextMessage } from '../../core/run/control.ts';
import type { RunRef } from '../../core/run/state.ts';
import { homeFolder } from './home.ts';
import { readOrCreate } from './repair.ts';

export function ownerName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a user that has no name.
    return String(process.getuid?.());
  }
}

/** The public half of this home's key. */
export function ownerKey(): string {
  return createPublicKey(privateKey()).export({ type: 'spki', format: 'der' }).toString('base64');
}

/** The signature covers the launch, so that a message cannot be replayed to another. */
export function signed(ref: RunRef, message: TextMessage): TextMessage {
  return { ...message, signature: sign(null, signedBytes(ref, message), privateKey()).toString('base64') };
}

export function isSignedBy(key: string, ref: RunRef, message: TextMessage): boolean {
  try {
    const publicKey = createPublicKey({ key: Buffer.from(key, 'base64'), type: 'spki', format: 'der' });
    return verify(null, signedBytes(ref, message), publicKey, Buffer.from(message.signature ?? '', 'base64'));
  } catch {
    // A pool's worker has the key from a payload, where it may be anything.
    return false;
  }
}

function signedBytes({ run, launch }: RunRef, message: TextMessage): Buffer {
  const { id, kind, text } = message;
  return Buffer.from(JSON.stringify([run, launch, id, kind, text, ...(kind === 'undo' ? [message.n] : [])]));
}

function privateKey(): KeyObject {
  const create = (): string =>
    String(generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }));
  const pem = /^-----BEGIN PRIVATE KEY-----\s[\w+/=\s]+-----END PRIVATE KEY-----\s*$/;
  return createPrivateKey(readOrCreate(join(homeFolder(), 'owner.key'), pem, create));
}
