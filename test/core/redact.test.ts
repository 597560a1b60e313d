import { expect, test } from 'vitest';
import { credentialsIn, redact } from '../../core/redact.ts';

test('secrets are removed from an answer, and it is still the same JSON', () => {
  const env = { DEPLOY_KEY: 'open "sesame"' };
  const answer = {
    reason: 'It serves http://localhost:3000',
    did: '@types are added',
    reply: `Use https://me:hunter2@example.com and ${env.DEPLOY_KEY}.\nsk-${'x'.repeat(24)}`,
  };

  expect(JSON.parse(redact(JSON.stringify(answer), env))).toEqual({
    ...answer,
    reply: 'Use https://example.com and [DEPLOY_KEY].\n[token]',
  });
});

test('paths, plain words and counts of tokens are left as they are', () => {
  const env = { HOME: '/home/someone/else', NODE_ENV: 'production', MAX_THINKING_TOKENS: '100000' };
  const text = 'In production, /home/someone/else parses 1000000 lines.';
  expect(redact(text, env)).toBe(text);
});

test('only a value that is surely a secret counts as a credential', () => {
  const doubtful = {
    DB_PASSWORD: 'postgres',
    APP_SECRET: 'developmentonly',
    AUTH_URL: 'http://localhost:3000',
    SSH_KEY: '/home/someone/.ssh/id',
    PUBLIC_MAPS_KEY: 'made-up-0123456789',
  };
  const sure = { NPM_TOKEN: 'made-up-0123456789', DATABASE_URL: 'postgres://app:made-up-password@db/app' };

  expect(credentialsIn({ ...doubtful, ...sure })).toEqual([
    ['NPM_TOKEN', 'made-up-0123456789'],
    ['DATABASE_URL', 'made-up-password'],
  ]);
});
