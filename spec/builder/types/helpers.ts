// Functions of flows, as an application would write them.
import { type Execution, type Flow, range, type RunOptions } from "dalsegno";

type N = { n: number };
const plain = (flow: Flow<N>) => flow.filter(({ row }) => row.n > 1);
const generic = <V>(flow: Flow<N, V>) =>
  flow.filter(({ row }) => row.n > 1).map({ twice: ({ row }) => row.n * 2 });
declare const options: RunOptions;

range(3).loop({ body: (one) => (plain(one), generic(one)) });
let growing = range(3).loop({ body: (one) => one });
growing = growing.limit(1);
export const execution: Execution = growing.start(options);

// A reusable piece fits in a body, and knows `row` and `signal` whatever the variables are.
const positive = <R extends N>(flow: Flow<R>) => flow.filter(({ row }) => row.n >= 0);
const fetched = <R extends N, V>(flow: Flow<R, V>) =>
  flow.map({ status: ({ row, signal }) => fetch(`${row.n}`, { signal }).then(({ status }) => status) });
range(3).loop({ each: { rows: 1 }, body: (one) => positive(one) });
range(3).loop({ each: { rows: 1 }, body: (one) => fetched(one).filter(({ row, i }) => row.status > i) });
