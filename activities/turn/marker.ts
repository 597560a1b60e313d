/**
 * The variable by which a turn's processes are found. It lists every turn that a process is inside, since an agent
 * may run Ouroboros itself.
 */
export const TURN_MARKER = 'OUROBOROS_TURN';

/**
 * Start a process with the marker set to this, and no turn ends it or its children. A host needs it, for it serves
 * other runs. Merely dropping the variable is not enough: a descendant is the turn's whatever its environment.
 */
export const NO_TURN = 'none';
