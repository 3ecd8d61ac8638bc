import { useLayoutEffect } from "preact/hooks";
import { useKept } from "./use-kept.ts";

/** Applies the theme that was last chosen, and gives a function that switches to the other. */
export function useTheme(): () => void {
  const [theme, setTheme] = useKept<"" | "light" | "dark">("theme", "", true);
  useLayoutEffect(() => void (document.documentElement.style.colorScheme = theme), [theme]);
  return () => {
    const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    setTheme(isDark ? "light" : "dark");
  };
}
