/** Well above real use. Each is there so that a mistake is refused quickly, by name. */
export const limits = {
  operators: 10_000,
  nestingDepth: 100,
  workflowFileBytes: 64 * 1024 * 1024,
  /** One loop's variables, once they are encoded for a store or a thread. In memory they have no limit. */
  savedVariablesBytes: 256 * 1024 * 1024,
  concurrency: 1024,
  /** With jitter added, it stays under the 2^31 ms beyond which a timer fires at once. */
  durationDays: 19,
} as const;
