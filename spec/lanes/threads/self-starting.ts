import { range } from "../../../lib/index.ts";

const flow = range(2).each(({ n }) => ({ m: n }), { concurrency: 2 });
export default flow;
export const outcome = await flow.run({ threads: 2, module: import.meta.url });
