/** The workflow type, and the flow's name, of the actor, critic and scribe loop. */
export const THREE_ROLES = 'ouroboros';

/** Those of a backlog, whose tasks are three-role runs of their own. */
export const BACKLOG = 'backlog';
