/** Every activity that a worker registers. */
export const activities = {};
