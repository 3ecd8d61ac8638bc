// Clusters penguins by the shape of their beaks. Each iteration's centres are fed back, until none moves.
import { read } from "dalsegno";

type Penguin = { "Beak Length (mm)": number | null; "Beak Depth (mm)": number | null };
type Point = { x: number; y: number };

const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

function nearest(centres: Point[], point: Point): number {
  const distances = centres.map((centre) => distance(centre, point));
  return distances.indexOf(Math.min(...distances));
}

const beaks = read<Penguin>("node_modules/vega-datasets/data/penguins.json")
  .select({ x: "Beak Length (mm)", y: "Beak Depth (mm)" })
  .filter(({ row }) => row.x !== null && row.y !== null)
  .typed<Point>();

export const { rows, loops } = await beaks
  .loop({
    id: "fit",
    initialization: ({ table }) => ({ centres: table.slice(0, 3).toArray(), moved: true }),
    output: ({ table }) => table,
    body: (points) =>
      points
        .map({ cluster: ({ row, centres }) => nearest(centres, row) })
        .aggregate({ by: "cluster", columns: { x: ["mean", "x"], y: ["mean", "y"], penguins: ["count"] } })
        .sort("cluster"),
    resultAs: "means",
    update: ({ centres, means }) => ({
      centres: means.toArray(),
      moved: means.toArray().some((mean) => distance(mean, centres[mean.cluster]!) > 0),
    }),
    condition: ({ moved }) => moved,
    collect: "last",
    maxIterations: 100,
  })
  .run();

console.log(`Converged after ${loops.fit.iterations} iterations`);
console.table(rows);
