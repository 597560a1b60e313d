import type { Failure } from '../../../../core/outcome.ts';
import { oneLine } from '../../../../core/text.ts';
import { type Clock, parseReset } from './reset.ts';

const THROTTLE = /not your usage limit/i;
const CREDITS = anyOf(
  /credit balance|out of (?:extra usage|(?:usage )?credits)|insufficient[_ ](?:quota|credits?|funds|balance)/,
  /spend(?:ing)? (?:limit|cap)|(?<!disk )quota exceeded|exceeded your current quota|payment required|billing_error/,
  /(?:extra usage|credits) (?:is |are )?required|requires more credits|draw from your extra usage/,
  status('402'),
);
const LIMIT = anyOf(
  /usage[_ ](?:limit|cap)|(?:hit|reached|exceeded|exhausted) your (?!rate|context)(?:[\w.-]+ ){0,3}(?:limit|quota|allowance)/,
  /(?<!disk )(?:quota|allowance) (?:is |has been )?(?:exhausted|used up)|exhausted your capacity/,
  /(?:hour|hourly|daily|weekly|monthly|session|plan|message|opus|sonnet) (?:limit|quota)|account's rate limit/,
);
/** These may mean anything, but beside a reset time they mean a limit. */
const ALLOWANCE = /\b(?:limits?|quota|allowance|cap|usage)\b|\b(?:out of|all your) (?:tokens|messages|requests)/i;
const ONE_MODEL = /\b(?:opus|sonnet|haiku)\b[\w .-]{0,20} limit|limit for (?!your|the|this account)\S/i;
const AUTH = anyOf(
  /not logged in|(?:log|sign) ?in again|please (?:run \S*login|log ?in|sign in)|no api key|no models available|unauthori[sz]ed/,
  /authentication[_ ](?:error|failed|required)|(?:invalid|incorrect|missing)[_ ](?:x-)?api[-_ ]key|invalid_grant/,
  /(?:token|login|credentials?) (?:has |have |is |was )?(?:been )?(?:expired|revoked)|could not be refreshed/,
  /(?:organi[sz]ation|account) (?:has been|is|was) (?:disabled|suspended|deactivated)|(?:token|oauth) refresh failed|failed to (?:authenticate|refresh)/,
  status('401'),
);
const SESSION = anyOf(
  /no (?:conversation|rollout|session) found|session found in different project|session id .{1,80} in use/,
  /session belongs to another account|keep your current sign-in, start a new session|--allow-account-switch/,
);
const CONTEXT = /prompt is too long|context[_ ](?:window|length)|ran out of room|request_too_large/i;
const MODEL = anyOf(
  /model[_ ]not[_ ]found|(?:unknown|invalid|unsupported|no such) model|not_found_error.{0,40}model/,
  /\bmodel\b.{0,80}(?:not found|not exist|not supported)/,
);
const RATE = anyOf(/rate[-_ ]?limit|too many requests|throttl(?:ed|ing)|resource[_ ]exhausted/, status('429'));
const TRANSIENT = anyOf(
  /overloaded|at capacity|high demand|temporarily|service unavailable|bad gateway|gateway time-?out|server[_ ]error/,
  /upstream connect error/,
  status('5\\d\\d|408'),
);
const NETWORK = anyOf(
  /connection (?:error|refused|reset|closed|failed|lost|terminat|timed out)|stream (?:disconnected|ended)|request timed out/,
  /fetch failed|socket hang up|error sending request|^terminated(?::|$)|other side closed|websocket (?:error|closed)/,
  /network (?:error|is (?:down|unreachable))|no route to host|(?:unable to|failed to|could not|cannot) (?:connect|resolve host)/,
  /getaddrinfo|name resolution|dns (?:error|lookup)|no internet|\boffline\b/,
  /\bUND_ERR_|\bE(?:CONN(?:RESET|REFUSED|ABORTED)|TIMEDOUT|AI_AGAIN|NOTFOUND|NET(?:DOWN|UNREACH)|HOSTUNREACH)\b/,
);
/** Providers call these quotas too, and send them with words about plans and billing. */
const PER_MINUTE = /(?:per|\/)[-_ ]?(?:min(?:ute)?|sec(?:ond)?)(?![a-z])|PerMinute|\b[RT]PM\b/i;
const PER_DAY = /per[-_ ]?(?:hour|day|week|month)|\b[RT]PD\b/i;

/** A throttle that names a longer wait than this is a limit: retries before then would all be refused. */
export const LONGEST_THROTTLE = 60_000;
const LONGEST_MESSAGE = 8000;

/** Classifies an error message. Never give it a tool's output or an agent's prose, which may say anything. */
export function classifyWording(message: string, clock: Clock): Failure {
  const text = oneLine(message.slice(0, LONGEST_MESSAGE), LONGEST_MESSAGE).replaceAll('’', "'");
  const detail = detailOf(message);
  if (THROTTLE.test(text)) return { kind: 'transient', detail };
  const resetsAt = parseReset(text, clock);
  const limit = limitFrom(message, resetsAt);
  const throttle: Failure = resetsAt && resetsAt - clock.now > LONGEST_THROTTLE ? limit : { kind: 'transient', detail };
  const isRationed = ALLOWANCE.test(text) || RATE.test(text);
  if (
    isRationed &&
    PER_DAY.test(text) &&
    !/spend/i.test(text) &&
    (!resetsAt || resetsAt - clock.now > LONGEST_THROTTLE)
  )
    return limit;
  if (isRationed && PER_MINUTE.test(text)) return throttle;
  if (CREDITS.test(text)) return resetsAt ? limit : { kind: 'credits', detail };
  if (LIMIT.test(text)) return limit;
  // A session of another account asks for a login too, but a new session needs none.
  if (SESSION.test(text)) return { kind: 'error', detail, cause: 'session' };
  if (AUTH.test(text)) return { kind: 'auth', detail };
  if (RATE.test(text)) return throttle;
  if (resetsAt && ALLOWANCE.test(text)) return limit;
  if (CONTEXT.test(text)) return { kind: 'error', detail, cause: 'context' };
  if (MODEL.test(text)) return { kind: 'error', detail, cause: 'model' };
  if (TRANSIENT.test(text)) return { kind: 'transient', detail };
  if (NETWORK.test(text)) return { kind: 'transient', detail, cause: 'network' };
  return { kind: 'error', detail, cause: 'other' };
}

/** A message that is known to be a limit's. */
export function limitFrom(message: string, resetsAt: number | null): Extract<Failure, { kind: 'limit' }> {
  const detail = detailOf(message);
  return { kind: 'limit', detail, resetsAt, scope: ONE_MODEL.test(detail) ? 'model' : 'account' };
}

export function detailOf(message: string): string {
  return oneLine(message.slice(0, LONGEST_MESSAGE), 600);
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join('|'), 'i');
}

/** An HTTP status, told from a line number or a count by what stands beside it. */
function status(codes: string): RegExp {
  return new RegExp(`(?:\\b(?:status|status_code|http|error|code)[": (]{1,3}(?:${codes})\\b|^(?:${codes}):? [{<"])`);
}
