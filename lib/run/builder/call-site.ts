const builderFolder = new URL(".", import.meta.url).pathname;

/** Notes where the user's code has called the builder. The stack is read only if that is asked for. */
export function callSite(): () => string | undefined {
  const trace = new Error();
  return () => {
    const places = trace.stack?.match(/(?:[a-z]+:\/\/|\/|[A-Z]:\\)[^\n]*:\d+:\d+/g)?.map(asPath) ?? [];
    const isOurs = (place: string): boolean =>
      place.replaceAll("\\", "/").includes(asPath(builderFolder).slice(1));
    // In a bundle, nothing tells the builder's frames from the user's.
    return builderFolder.endsWith("/run/builder/") && places.some(isOurs)
      ? places.find((place) => !isOurs(place))
      : undefined;
  };
}

function asPath(place: string): string {
  const path = place.replace(/^file:\/\//, "");
  try {
    return decodeURI(path);
  } catch {
    return path;
  }
}
