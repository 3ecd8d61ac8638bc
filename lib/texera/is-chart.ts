/** Texera adds chart types often, so they are known by the ends of their names. */
const ENDINGS = /(chart|plot|diagram|graph|visualizer|contour|histogram(2d)?)$/i;

const OTHERS = new Set([
  "ChoroplethMap",
  "ContinuousErrorBands",
  "Dendrogram",
  "FigureFactoryTable",
  "HeatMap",
  "NestedTable",
  "RangeSlider",
  "TimeSeries",
  "WordCloud",
]);

export function isChart(type: string): boolean {
  return ENDINGS.test(type) || OTHERS.has(type);
}
