export const exitStatus = {
  done: 0,
  failed: 1,
  refused: 2,
  waiting: 3,
  interrupted: 130,
  unread: 141,
} as const;
