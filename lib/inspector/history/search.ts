// Walks through the messages that pass a filter, reading each chapter at most once.
import type { Filter } from "../protocol.ts";
import type { Chapter, Scene } from "./chapter.ts";

export class Search {
  readonly #filter: Filter;
  readonly #chapters: readonly Chapter[];
  readonly #read = new Map<Chapter, readonly Scene[]>();

  constructor(chapters: readonly Chapter[], filter: Filter) {
    this.#filter = filter;
    this.#chapters = chapters.filter((chapter) => chapter.mayMatch(filter));
  }

  /** The first `count` from this number on. */
  from(number: number, count: number): Scene[] {
    const found: Scene[] = [];
    for (const chapter of this.#chapters) {
      if (found.length >= count) break;
      if (chapter.last < number) continue;
      const scenes = this.#scenesOf(chapter).filter(({ message }) => message.number >= number);
      found.push(...scenes.slice(0, count - found.length));
    }
    return found;
  }

  /** The last `count` up to this number. */
  upTo(number: number, count: number): Scene[] {
    const found: Scene[] = [];
    for (const chapter of this.#chapters.toReversed()) {
      if (found.length >= count) break;
      if (chapter.first > number) continue;
      const scenes = this.#scenesOf(chapter).filter(({ message }) => message.number <= number);
      found.unshift(...scenes.slice(found.length - count));
    }
    return found;
  }

  #scenesOf(chapter: Chapter): readonly Scene[] {
    let scenes = this.#read.get(chapter);
    if (!scenes) this.#read.set(chapter, (scenes = chapter.scenes(this.#filter)));
    return scenes;
  }
}
