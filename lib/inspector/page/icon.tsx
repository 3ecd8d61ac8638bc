import type { VNode } from "preact";

const paths = {
  resume: "M5 3.2v9.6l8-4.8z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  step: "M3.5 3.6v8.8l6.3-4.4zM12.5 3.5v9",
  cancel: "M4 4h8v8H4z",
  previous: "M10 3.5 5.5 8l4.5 4.5",
  next: "M6 3.5 10.5 8 6 12.5",
  fit: "M3 6V3h3M10 3h3v3M13 10v3h-3M6 13H3v-3",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  close: "m4 4 8 8M12 4l-8 8",
  outline: "M3 4h10M5.5 8H13M5.5 12H13",
  open: "M3.5 6 8 10.5 12.5 6",
  edit: "m3 13 .7-3 7-7L13 5.3l-7 7z",
  theme: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11v11M10.3 4v8",
  // The sign that "dal segno" goes back to.
  segno:
    "M10.6 3.9C10.6 1.5 6 1.5 6 4.4c0 3 4 4.2 4 7.2 0 2.9-4.6 2.9-4.6.5M3.5 13.5l9-11M3.4 8.4h.01M12.6 7.6h.01",
};

export function Icon({ name }: { readonly name: keyof typeof paths }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
