// Stands in for drafts.ts where there is no file system.
export {
  resolvePath as createDraft,
  resolvePath as drop,
  resolvePath as isSameFile,
  resolvePath as oldFileAt,
  resolvePath as placeDraft,
  resolvePath as putBack,
  resolvePath as removeDraft,
  resolvePath as setAside,
  resolvePath as targetOf,
  resolvePath as versionOf,
} from "./file-system.browser.ts";
