import type { Command } from 'commander';

export function addWatching(_program: Command): void {}
