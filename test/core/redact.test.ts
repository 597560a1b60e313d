import { expect, test } from 'vitest';
import { redact } from '../../core/redact.ts';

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
