/** What an agent may be called, in `-a NAME=AGENT` and in a flow. */
export const AGENT_NAME = /^[A-Za-z][\w-]{0,39}$/;

/** What a flow may call a setting. Its flag has `-` for `_`. */
export const SETTING_NAME = /^[a-z]\w{0,39}$/;
