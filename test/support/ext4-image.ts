import { commandLine } from '../../core/shell.ts';

// Shell commands for a disk whose power can be cut. Run them in a mount namespace of their own, which takes the mounts
// with it when it ends.

export function format(image) {
  return `${commandLine('truncate', '-s', '1G', image)}; ${commandLine('mkfs.ext4', '-q', image)}`;
}

export function mount(image, folder) {
  return commandLine('mount', '-o', 'loop', image, folder);
}

/** Commits the file system's journal, as happens by itself every five seconds. New files' content stays unwritten. */
export function commitJournal(folder) {
  const file = commandLine(`${folder}/tick`);
  return `echo > ${file}; sync ${file}`;
}

/** Copies what has reached the disk. A copy during which the kernel wrote is of no one moment, and is made again. */
export function copyMounted(image, copy) {
  const changedAt = `"$(${commandLine('stat', '-c', '%y', image)})"`;
  const cp = commandLine('cp', '--sparse=always', image, copy);
  return `at=; while [ "$at" != ${changedAt} ]; do at=${changedAt}; ${cp}; done`;
}
