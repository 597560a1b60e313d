/** The workflow type, and the flow's name, of the actor, critic and scribe loop. */
export const THREE_ROLES = 'ouroboros';
