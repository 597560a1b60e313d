import type { Command } from 'commander';

export function addHosting(_program: Command): void {}
