/**
 * A path in a store as Iceberg's metadata gives it: with a scheme. Readers decode no percent signs, so nothing is
 * escaped, and a path that they would cut at a `#` or a `?` is better left bare.
 */
export function uriOf(location: string, path: string): string {
  const whole = `${location}/${path}`;
  if (location.startsWith("s3://") || /[#?]/.test(location)) return whole;
  return location.startsWith("/") ? `file://${whole}` : `file:///${whole.replaceAll("\\", "/")}`;
}
