// The two wire formats that the CLIs speak, each as a reader of requests and a writer of answers.

const seconds = (time) => Math.floor(time / 1000);
const prefixed = (prefix, fields) => Object.fromEntries(Object.entries(fields).map(([k, v]) => [prefix + k, `${v}`]));
const textOf = (content) => (typeof content === 'string' ? content : (content ?? []).map((p) => p.text ?? '').join(''));

/** Anthropic's Messages API. */
export const messages = {
  read(body) {
    const said = body.messages.filter(({ role }) => role === 'user');
    const results = said.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result');
    return {
      prompt: said.map(({ content }) => textOf(content)).join('\n'),
      toolResults: results.map(({ content }) => textOf(content)),
      effort: body.output_config?.effort,
    };
  },
  limitError: () => ({
    type: 'error',
    error: { type: 'rate_limit_error', message: "This request would exceed your account's rate limit." },
  }),
  usageHeaders: ({ fiveHour, weekly, resetsAt, overage }) =>
    prefixed('anthropic-ratelimit-unified-', {
      status: fiveHour < 1 ? 'allowed' : 'rejected',
      reset: seconds(resetsAt),
      'representative-claim': 'five_hour',
      '5h-utilization': fiveHour,
      '5h-reset': seconds(resetsAt),
      '7d-utilization': weekly,
      '7d-reset': seconds(resetsAt) + 86_400,
      'overage-status': overage ? 'allowed' : 'rejected',
      ...(overage && { 'overage-in-use': true }),
    }),
  events({ text, tool, input, tokens }, id, model) {
    const usage = { input_tokens: 100, output_tokens: 1 };
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage };
    const [block, delta] = tool
      ? [
          { type: 'tool_use', id: `toolu_${id}`, name: tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ];
    const stop = { stop_reason: tool ? 'tool_use' : 'end_turn' };
    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: stop, usage: { ...usage, output_tokens: tokens } },
      { type: 'message_stop' },
    ];
  },
};

/** OpenAI's Responses API. */
export const responses = {
  read: (body) => ({
    prompt: body.input
      .filter(({ role }) => role === 'user')
      .map(({ content }) => textOf(content))
      .join('\n'),
    toolResults: body.input.filter(({ type }) => type?.endsWith('call_output')).map(({ output }) => textOf(output)),
    effort: body.reasoning?.effort,
  }),
  limitError: (resetsAt) => ({
    error: { type: 'usage_limit_reached', message: 'Limit reached', plan_type: 'plus', resets_at: seconds(resetsAt) },
  }),
  usageHeaders: ({ fiveHour, weekly, resetsAt, overage }) =>
    prefixed('x-codex-', {
      'primary-used-percent': fiveHour * 100,
      'primary-window-minutes': 300,
      'primary-reset-at': seconds(resetsAt),
      'secondary-used-percent': weekly * 100,
      'secondary-window-minutes': 10_080,
      'secondary-reset-at': seconds(resetsAt) + 86_400,
      'credits-has-credits': Boolean(overage),
      'credits-unlimited': false,
    }),
  events({ text, tool, input, namespace, tokens }, id) {
    const call = { id: `fc_${id}`, call_id: `call_${id}`, name: tool, namespace };
    const item = !tool
      ? { id: `msg_${id}`, type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }
      : typeof input === 'string'
        ? { ...call, type: 'custom_tool_call', input }
        : { ...call, type: 'function_call', arguments: JSON.stringify(input) };
    const usage = { input_tokens: 100, output_tokens: tokens, total_tokens: 100 + tokens };
    return [
      { type: 'response.created', response: { id: `resp_${id}` } },
      { type: 'response.output_item.added', output_index: 0, item: tool ? item : { ...item, content: [] } },
      ...(tool ? [] : [{ type: 'response.output_text.delta', output_index: 0, item_id: item.id, delta: text }]),
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: { id: `resp_${id}`, status: 'completed', output: [item], usage } },
    ];
  },
};
