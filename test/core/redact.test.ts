import { createHash, generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { endOf, redact, redactFields, replaceCredentials } from '../../core/redact.ts';
import { secretsIn } from '../../core/secrets/variables.ts';
import { clip } from '../../core/text.ts';

// Chance makes a pronounceable credential now and then, so the draw is the same each time.
const RUNS = { numRuns: 1000, seed: 1 };
const hidden = (text, env = {}) => redact(text, secretsIn(env));
const credentialsIn = (env) => secretsIn(env).filter(({ sure }) => sure);

const DIGITS = '0123456789';
const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const HEX = `${DIGITS}abcdef`;
const ALPHANUMERIC = `${DIGITS}${LOWER}${LOWER.toUpperCase()}`;

/** Evenly random, as a credential is. fast-check's own strings lean towards `aaaa`. */
const random = (alphabet, min, max = min) =>
  fc.tuple(fc.nat(), fc.integer({ min, max })).map(([seed, length]) => {
    const bytes = createHash('shake256', { outputLength: length }).update(`${seed}`).digest();
    return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join('');
  });
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));
const oneOf = (words) => fc.constantFrom(...words.split(/\s+/));
const uuid = joined(...[8, 4, 4, 4, 12].flatMap((length) => ['-', random(HEX, length)]).slice(1));

describe('in an ordinary development environment', () => {
  const word = oneOf(`created at desc word counter order by user id app web api db cache session token secret key
    password postgres redis local dev test staging queue worker billing invoice shop search index json http oauth
    sync config admin service account tenant region primary default snapshot workflow k8s i18n v2 s3 utf8 node20`);
  const capital = (text) => text[0].toUpperCase() + text.slice(1);
  const identifier = fc
    .tuple(fc.array(word, { minLength: 1, maxLength: 4 }), fc.constantFrom('_', '-', '.', 'camel', 'upper'))
    .map(([words, style]) => {
      // Run together, abbreviations are what a strong password looks like.
      if (style === 'camel') return words.map((each, at) => (at ? capital(each) : each).replace(/\d.*/, '')).join('');
      return style === 'upper' ? words.join('_').toUpperCase() : words.join(style);
    });
  const version = joined(fc.nat(30), '.', fc.nat(30), '.', fc.nat(300), fc.constantFrom('', '-rc.1', '+build.77'));
  const hash = random(HEX, 40);
  const path = joined(oneOf('/home/dev/ /tmp/ ~/. ./ /Users/dev/'), identifier, '/', fc.oneof(identifier, hash));

  /** Each variable, and the part of its value that honest text also has. */
  const variable = (names, part, whole = (value) => value) =>
    fc.tuple(oneOf(names), part).map(([name, value]) => ({ name, value: whole(value), part: value }));
  const variables = fc.array(
    fc.oneof(
      variable('SORT_KEY PARTITION_KEY STORAGE_KEY I18N_KEY AUTH_PROVIDER COOKIE_NAME TOKENIZER KEYMAP', identifier),
      variable('POSTGRES_PASSWORD DB_PASSWORD JWT_SECRET SECRET_KEY API_TOKEN API_KEY', identifier),
      variable('DATABASE_URL REDIS_URL', identifier, (password) => `postgres://app:${password}@localhost/db`),
      variable('AWS_REGION', oneOf('ap-southeast-1 us-east-1 eu-central-2')),
      variable('CACHE_KEY', joined(identifier, '-', fc.oneof(hash, version))),
      variable('GITHUB_SHA GIT_COMMIT GPG_KEY SENTRY_RELEASE', hash),
      variable('TENANT_ID TERM_SESSION_ID KMS_KEY_ID IDEMPOTENCY_KEY AUTH0_CLIENT_ID', uuid),
      variable('NEXT_PUBLIC_MAPS_KEY STRIPE_PUBLISHABLE_KEY', random(ALPHANUMERIC, 32)),
      variable('NODE_VERSION npm_package_version', version),
      variable('MAX_THINKING_TOKENS TOKEN_TTL', fc.nat().map(String)),
      variable('SSH_AUTH_SOCK', joined('/tmp/ssh-', random(ALPHANUMERIC, 12), '/agent.4242')),
      variable('HOME PWD SSH_KEY TOKEN_FILE GOOGLE_APPLICATION_CREDENTIALS XAUTHORITY', path),
      variable('AUTH_URL TOKEN_URL', joined('https://login.example.com/', fc.oneof(identifier, uuid))),
      variable('WEBHOOK_URL', joined('http://localhost:3000/', identifier)),
      variable('GIT_AUTHOR_EMAIL', joined(identifier, '@example.com')),
    ),
    { minLength: 1, maxLength: 12 },
  );
  const SENTENCES = [
    (it) => `def order_by_${it}():`,
    (it) => `from ${it}.core import x`,
    (it) => `const sorted = rows.sortBy("${it}");`,
    (it) => `{ "key": "${it}", "id": "${it}" }`,
    (it) => `Add the ${it} driver, then run the migrations.`,
    (it) => `grep -q ${it} infra/main.tf`,
    (it) => `  image: ${it}:16`,
    (it) => `git clone ssh://git@host/${it}.git`,
    (it) => `It serves http://localhost:3000/${it}?by=me@example.com`,
    (it) => `token = read_token(${it})`,
    (it) => `DB_PASSWORD=$DB_PASSWORD ./run ${it}`,
    (it) => `connect(f"postgres://{user}:{password}@{host}/${it}")`,
  ];

  test('honest code and prose are left alone', () => {
    const sentences = fc.array(fc.tuple(fc.constantFrom(...SENTENCES), fc.nat()), { minLength: 1 });
    fc.assert(
      fc.property(variables, sentences, (all, chosen) => {
        const env = Object.fromEntries(all.map(({ name, value }) => [name, value]));
        const text = chosen.map(([sentence, at]) => sentence(all[at % all.length].part)).join('\n');
        expect(hidden(text, env)).toBe(text);
        // Only these can change a file.
        expect(credentialsIn(env)).toEqual([]);
      }),
      RUNS,
    );
  });

  test.each([
    'ssh://git@host/a.git',
    'postgres://postgres:postgres@localhost/test and POSTGRES_PASSWORD=postgres',
    'https://user:<password>@host and https://x-access-token:$TOKEN@host and redis://:%s@host',
    '.sk-fading-circle-container { } npm_config_registry_fetch_retry_maxtimeout hf_hub_download_with_retries_enabled',
    'AKIAIOSFODNN7EXAMPLE ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
    'Authorization: Bearer YOUR_ACCESS_TOKEN_HERE, or Basic authentication/authorization',
    'connect(PASSWORD=settings.database, token=base64UrlDecodeX509v3(raw))',
    'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parse(pem);',
    'const digits = "0123456789abcdef";',
  ])('%s is left alone', (text) => {
    expect(hidden(text, { POSTGRES_PASSWORD: 'postgres', ENCRYPTION_KEY: '0123456789abcdef' })).toBe(text);
  });
});

describe('a real credential', () => {
  const base64url = (min, max) => random(`${ALPHANUMERIC}-_`, min, max);
  const token = fc.oneof(
    joined(oneOf('ghp_ gho_ ghs_ npm_ hf_'), random(ALPHANUMERIC, 36)),
    joined('github_pat_', random(ALPHANUMERIC, 22), '_', random(ALPHANUMERIC, 59)),
    joined(oneOf('sk-ant-api03- sk-proj- sk- pypi-'), base64url(48, 95)),
    joined(oneOf('sk_live_ whsec_ glpat-'), random(ALPHANUMERIC, 32)),
    joined('xoxb-', random(DIGITS, 12), '-', random(DIGITS, 13), '-', random(ALPHANUMERIC, 32)),
    joined('AKIA', random(`${LOWER.toUpperCase()}234567`, 16)),
    joined('AIza', base64url(35)),
    joined('eyJhbGciOiJIUzI1NiJ9.eyJ', base64url(20, 200), '.', base64url(43)),
  );
  const unmarked = fc.oneof(
    random(HEX, 32, 64),
    random(ALPHANUMERIC, 32, 64),
    joined(random(`${ALPHANUMERIC}+/`, 40, 86), fc.constantFrom('', '=', '==')),
    base64url(32, 64),
    uuid,
  );
  const name = oneOf(`API_KEY MAPS_KEY NPM_TOKEN AWS_SECRET_ACCESS_KEY DB_PASSWORD PGPASSWORD SECRET_KEY_BASE
    CLIENT_SECRET SMTP_PASS MYSQL_PWD npm_config__authToken`);
  const around = fc.constantFrom(
    (it) => it,
    (it) => `I used ${it}, and it worked.`,
    (it) => `export X="${it}"`,
    (it) => JSON.stringify({ reply: `first\n${it}\nlast` }),
    (it) => `-${it}\n+${it}`,
    (it) => `curl https://example.com/?q=${it}&page=2`,
  );
  const pieces = (secret) => secret.match(/.{12}/g);
  const expectGone = (secret, text) => expect(pieces(secret).filter((piece) => text.includes(piece))).toEqual([]);

  test('in the environment is removed from any text, and from files', () => {
    const variable = fc.oneof(
      fc.tuple(name, fc.oneof(token, unmarked)).map(([key, secret]) => [key, secret, secret]),
      token.map((secret) => ['ANYTHING', secret, secret]),
      unmarked.map((secret) => ['DATABASE_URL', `postgres://app:${encodeURIComponent(secret)}@db/app`, secret]),
      unmarked.map((secret) => ['AUTH_HEADER', `Bearer ${secret}`, secret]),
      unmarked.map((secret) => ['STORAGE', `AccountName=shop;AccountKey=${secret};Suffix=net`, secret]),
      base64url(32, 68).map((secret) => ['CHAT_WEBHOOK', `https://example.com/hooks/12/${secret}`, secret]),
    );
    fc.assert(
      fc.property(variable, around, ([key, value, secret], write) => {
        expect(hidden(write(secret), { [key]: value })).toContain(`[${key}]`);
        expectGone(secret, hidden(write(secret), { [key]: value }));
        expectGone(secret, replaceCredentials(write(secret), credentialsIn({ [key]: value })));
      }),
      RUNS,
    );
  });

  test('from anywhere else is known by its shape or its place', () => {
    const placed = fc.constantFrom(
      (it) => `API_TOKEN=${it}`,
      (it) => `{ "clientSecret": "${it}" }`,
      (it) => `curl -H "Authorization: Bearer ${it}" https://example.com`,
      (it) => `deploy --api-key ${it} --now`,
      (it) => `https://bot:${encodeURIComponent(it)}@example.com/x`,
    );
    fc.assert(
      fc.property(fc.oneof(fc.tuple(token, around), fc.tuple(unmarked, placed)), ([secret, write]) => {
        const once = hidden(write(secret));
        expectGone(secret, once);
        expect(hidden(once)).toBe(once);
      }),
      RUNS,
    );
  });

  test('is removed from a text that was clipped in the middle of it', () => {
    fc.assert(
      fc.property(unmarked, fc.integer({ min: 17, max: 35 }), (secret, max) => {
        expect(hidden(clip(`run ${secret}`, max), { API_KEY: secret })).toBe('run [API_KEY]…');
      }),
      RUNS,
    );
  });

  test.each([
    ['rsa', { modulusLength: 2048 }],
    ['ec', { namedCurve: 'P-256' }],
    ['ed25519', {}],
  ])('that is a private %s key is removed, however it is laid out', (type, options) => {
    const pem = generateKeyPairSync(type, options).privateKey.export({ type: 'pkcs8', format: 'pem' });
    const lines = pem.split('\n').slice(1, -2);
    for (const text of [pem, JSON.stringify({ pem }), pem.replace(/^/gm, '+    ')]) {
      expectGone(lines.join('\n'), hidden(text));
      for (const value of [pem, JSON.stringify({ private_key: pem })])
        expect(replaceCredentials(text, credentialsIn({ SIGNER: value }))).not.toContain(lines[1] ?? lines[0]);
    }
  });
});

test('a weak password is hidden where it plainly is one, and is a word everywhere else', () => {
  const env = { DB_PASSWORD: 'hunter2', DATABASE_URL: 'postgres://app:word_counter@localhost/db' };
  const text = `DB_PASSWORD=hunter2 ${env.DATABASE_URL} {"password": "hunter2"} --password hunter2 PGPASSWORD=letmein`;

  expect(hidden(text, env)).toBe(
    'DB_PASSWORD=[DB_PASSWORD] postgres://app:[DATABASE_URL]@localhost/db {"password": "[DB_PASSWORD]"} --password [DB_PASSWORD] PGPASSWORD=[password]',
  );
  expect(hidden('import word_counter, hunter2', env)).toBe('import word_counter, hunter2');
  expect(credentialsIn(env)).toEqual([]);
});

test('in parsed data the texts are redacted, and the ids are not', () => {
  const hash = '9fceb02d0ae598e95dc970b74767f19372d61af8';
  const event = { work: { commit: hash, files: 2 }, answer: { replies: [`Use ${hash}.`], question: null } };

  expect(redactFields(event, secretsIn({ BUILD_KEY: hash }))).toEqual({
    work: event.work,
    answer: { replies: ['Use [BUILD_KEY].'], question: null },
  });
});

test('the end of an output does not begin with the rest of a secret', () => {
  const output = 'starting\nAPI_TOKEN=q8ZtR2vLx9KdW4mNb7Yc\nfailed';
  expect([endOf(output, 20, []), endOf(output, 30, []), endOf(output, 4, [])]).toEqual([
    '\nfailed',
    '\nfailed',
    'iled',
  ]);
});

test('a line of many megabytes is searched like any other', () => {
  expect(hidden(`${'sk-aB3'.repeat(2e6)} ghp_${'aB3'.repeat(12)}`).endsWith(' [token]')).toBe(true);
});
