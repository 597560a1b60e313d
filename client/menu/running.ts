import type { Command } from 'commander';

export function addRunning(_program: Command): void {}
