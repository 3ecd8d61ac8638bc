// Predicts a car's mileage from that of its nearest neighbours. The outer loop tries each point of a grid of
// two settings, and the inner one scores it by five-fold cross-validation.
import { outputs, read, values } from "dalsegno";

type Car = { fold: number; mileage: number; weight: number; power: number };
type Setting = { neighbours: number; poundsPerHorsepower: number };

const FOLDS = 5;

function predict(car: Car, known: Car[], { neighbours, poundsPerHorsepower }: Setting): number {
  const distance = (other: Car): number =>
    Math.abs(other.weight - car.weight) + Math.abs(other.power - car.power) * poundsPerHorsepower;
  const nearest = known.toSorted((a, b) => distance(a) - distance(b)).slice(0, neighbours);
  return nearest.reduce((sum, { mileage }) => sum + mileage, 0) / neighbours;
}

const cars = read("node_modules/vega-datasets/data/cars.json")
  .select({ mileage: "Miles_per_Gallon", weight: "Weight_in_lbs", power: "Horsepower" })
  .filter(({ row }) => row.mileage !== null && row.power !== null)
  .script(({ table }) => table.toArray().map((car, index) => ({ ...car, fold: index % FOLDS })))
  .typed<Car>();

const grid = values([{ neighbours: 1 }, { neighbours: 5 }, { neighbours: 25 }]).join(
  values([{ poundsPerHorsepower: 0 }, { poundsPerHorsepower: 20 }]),
  { how: "cross" },
);

const scores = grid.loop({
  each: { group: ["neighbours", "poundsPerHorsepower"] },
  body: (setting) =>
    setting
      .loop({
        each: { times: FOLDS },
        body: (trial) =>
          trial.script(
            // `key` is the outer loop's, `i` the inner one's.
            ({ cars, key, i }) => {
              const training = cars.toArray().filter(({ fold }) => fold !== i);
              const heldOut = cars.toArray().filter(({ fold }) => fold === i);
              return heldOut.map((car) => ({
                ...key,
                miss: Math.abs(predict(car, training, key) - car.mileage),
              }));
            },
            { tables: { cars } },
          ),
      })
      .aggregate({ by: ["neighbours", "poundsPerHorsepower"], columns: { error: ["mean", "miss"] } }),
});

export const { rows } = await outputs({ scores, best: scores.sort("error").limit(1) }).run();

console.table(rows.scores);
console.log("Best:", rows.best[0]);
