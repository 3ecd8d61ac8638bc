/** Well above real use. Each is there so that a mistake is refused quickly, by name. */
export const limits = {
  operators: 10_000,
  nestingDepth: 100,
  workflowFileBytes: 64 * 1024 * 1024,
  /** One loop's variables, once they are encoded for a store or a thread. In memory they have no limit. */
  savedVariablesBytes: 256 * 1024 * 1024,
  concurrency: 1024,
} as const;
