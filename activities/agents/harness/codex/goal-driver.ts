export interface GoalRequest {
  args: string[];
  thread: { threadId: string | undefined; model: string | null; sandbox: string | undefined; approvalPolicy: string };
  objective: string;
}

interface Message {
  id?: string | number;
  method?: string;
  error?: { message: string };
  result?: { thread?: { id: string } };
  params?: {
    threadId?: string;
    item?: { type: string };
    goal?: { status: string };
    turn?: { status: string; error: { message: string } | null };
    error?: { message: string; additionalDetails: string | null };
  };
}

/**
 * `codex exec` sends "/goal" to the model as text and stops after one turn: goals are reached only through the app
 * server. This sets one there, stays while Codex continues it, and prints the events that `codex exec --json` would.
 *
 * Its source is run as a program of its own, so it must refer to nothing outside itself.
 */
export async function driveGoal({ args, thread, objective }: GoalRequest): Promise<void> {
  const { spawn } = process.getBuiltinModule('node:child_process');
  const { createInterface } = process.getBuiltinModule('node:readline');
  const server = spawn('codex', args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const apiKey = process.env.CODEX_API_KEY;
  const state = { threadId: '', active: true, idle: false, ended: false };

  const send = (message: object): void => void server.stdin.write(`${JSON.stringify(message)}\n`);
  const call = (method: string, params: object): void => send({ id: method, method, params });
  const print = (event: object): void => console.log(JSON.stringify(event));
  const end = (error: { message: string } | null): void => {
    if (!state.ended) print(error ? { type: 'turn.failed', error } : { type: 'turn.completed' });
    state.ended = true;
    server.stdin.end();
  };

  const onReply = ({ id, result }: Message): void => {
    if (id === 'initialize') send({ method: 'initialized' });
    if (id === 'initialize' && apiKey) call('account/login/start', { type: 'apiKey', apiKey });
    else if (result?.thread) {
      state.threadId = result.thread.id;
      print({ type: 'thread.started', thread_id: state.threadId });
      call('thread/goal/set', { threadId: state.threadId, objective, status: 'active', origin: 'user' });
    } else if (!state.threadId) call(thread.threadId ? 'thread/resume' : 'thread/start', thread);
  };

  const onNotification = ({ method = '', params: { item, goal, turn, error } = {} }: Message): void => {
    if (item && /^item\/(?:started|completed)$/.test(method)) {
      const type = item.type.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
      print({ type: method.replace('/', '.'), item: { ...item, type } });
    }
    if (error) print({ type: 'error', message: `${error.message} (${error.additionalDetails ?? ''})` });
    if (goal || method === 'thread/goal/cleared') state.active = goal?.status === 'active';
    if (turn) state.idle = method === 'turn/completed';
    if (turn && state.idle && turn.status !== 'completed')
      end(turn.error ?? { message: `The turn was ${turn.status}.` });
    else if (state.idle && !state.active) end(null);
  };

  server.on('error', (error) => end({ message: error.message }));
  server.on('exit', (code) => (process.exitCode = code ?? 1));
  server.stdin.on('error', () => {});
  call('initialize', { clientInfo: { name: 'ouroboros', version: '1' } });
  for await (const line of createInterface({ input: server.stdout })) {
    const message: Message = line.startsWith('{') ? JSON.parse(line) : {};
    if (state.ended) continue;
    if (message.error) end(message.error);
    else if (message.result) onReply(message);
    else if (message.id !== undefined)
      send({ id: message.id, error: { code: -32601, message: 'No one is attending.' } });
    else if (message.params?.threadId === state.threadId) onNotification(message);
  }
}
