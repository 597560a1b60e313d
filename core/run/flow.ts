/** The workflow type, and the flow's name, of the actor, critic and scribe loop. */
export const THREE_ROLES = 'ouroboros';

/** Those of a backlog, whose tasks are three-role runs of their own. */
export const BACKLOG = 'backlog';

/** The workflow type of every flow that a user has written. */
export const USER_FLOW = 'userFlow';
