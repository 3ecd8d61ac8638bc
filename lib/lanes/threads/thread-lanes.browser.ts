export function threadLanes(): never {
  throw new Error(`"threads" needs Node; in a browser, leave it out and the iterations share one thread`);
}
