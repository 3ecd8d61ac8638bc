// RxJS's main entry loads over two hundred modules, which takes longer than a small workflow does to run.
export { Subject } from "rxjs/internal/Subject";
