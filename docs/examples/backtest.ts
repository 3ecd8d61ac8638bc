// dalsegno run backtest.ts --input days=seattle-weather.csv --param window=14 --param alpha=0.8
import { input } from "dalsegno";

type Day = { date: Date; temp_max: number };

// Each window's last day is forecast from the days before it, and from nothing later.
export default input<Day>("days")
  .parameters({
    window: { type: "integer", default: 30, description: "Days in a window, the forecast one included" },
    alpha: { type: "float", default: 0.5, description: "The weight of the newest day" },
    since: { type: "date", default: "2015-01-01" },
  })
  .filter(({ row, since }) => row.date >= since)
  .loop({
    each: { window: { variable: "window" }, step: 7 },
    body: (days) =>
      days.script(({ table, alpha }) => {
        const highs = table.toArray().map((day) => day.temp_max);
        const actual = highs.pop()!;
        const forecast = highs.reduce((level, high) => level + alpha * (high - level));
        return { miss: Math.abs(forecast - actual) };
      }),
  })
  .aggregate({ id: "score", columns: { forecasts: ["count"], meanMiss: ["mean", "miss"] } });
