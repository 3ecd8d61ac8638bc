// Finds the networks of airports that the busiest routes join. Each airport takes the least label among its
// neighbours, and the labels are fed back until none changes.
import { read } from "dalsegno";

type Label = { airport: string; network: string; changed: boolean };

const routes = read("node_modules/vega-datasets/data/flights-airport.csv").sql(
  `select origin as a, destination as b from input where count > 6000
   union select destination, origin from input where count > 6000`,
);

export const { rows, loops } = await routes
  .sql<Label>("select distinct a as airport, a as network, true as changed from input")
  .loop({
    id: "spread",
    initialization: ({ table }) => ({ labels: table }),
    output: ({ labels }) => labels,
    body: (labels) =>
      labels.sql<Label>(
        `select own.airport, least(own.network, min(other.network)) as network,
                min(other.network) < own.network as changed
         from input own join routes on a = own.airport join input other on b = other.airport
         group by own.airport, own.network order by own.airport`,
        { tables: { routes } },
      ),
    resultAs: "next",
    update: ({ next }) => ({ labels: next }),
    condition: ({ labels }) => labels.toArray().some((label) => label.changed),
    collect: "last",
  })
  .sql<{ airports: string }>(
    "select string_agg(airport, ' ' order by airport) as airports from input group by network order by network",
  )
  .run();

console.log(`Settled after ${loops.spread.iterations} iterations`);
console.table(rows);
