/** Notes where the user's code has called the builder. The stack is read only if that is asked for. */
export function callSite(): () => string | undefined {
  const trace = new Error();
  return () => {
    const places = trace.stack?.match(/(?:[a-z]+:\/\/|\/|[A-Z]:\\)[^\n]*:\d+:\d+/g)?.map(asPath) ?? [];
    // In a bundle the first frame is not this file, and nothing tells the builder's frames from the user's.
    const [, folder] = /^(.*[/\\])call-site\.[jt]s\b/.exec(places[0] ?? "") ?? [];
    return folder && places.find((place) => !place.startsWith(folder));
  };
}

function asPath(place: string): string {
  try {
    return place.startsWith("file://") ? decodeURI(place.slice("file://".length)) : place;
  } catch {
    return place;
  }
}
