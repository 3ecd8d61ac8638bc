import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Icon } from "./icon.tsx";
import { useTheme } from "./use-theme.ts";

export function Banner({
  title,
  children,
}: {
  readonly title: string;
  readonly children: ComponentChildren;
}): VNode {
  const switchTheme = useTheme();
  useEffect(() => void (document.title = `${title} · dalsegno`), [title]);
  return (
    <header>
      <span class="brand">
        <Icon name="segno" />
        dalsegno
      </span>
      <h1>{title}</h1>
      {children}
      <button
        class="plain"
        aria-label="Switch between light and dark"
        title="Light or dark"
        onClick={switchTheme}
      >
        <Icon name="theme" />
      </button>
    </header>
  );
}
