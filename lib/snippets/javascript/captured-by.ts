// What a function of `initialization` may have changed, of all that it closes over and that no variable names.
import { type Habits, habitsOf } from "./habits.ts";
import { fieldsOf, hiddenFieldsOf, holderOf, isClient, isObject } from "./holders.ts";
import { type EnclosingScope, scopesOf } from "./look-into.ts";

interface Slot {
  /** The function's name, and the names on the way from there, with dots between. */
  readonly key: string;
  /** As in `Habits`. */
  readonly inner: string;
  readonly value: unknown;
  /** The key of the holder, if it is a field that can be assigned from outside. */
  readonly fieldOf?: string;
}

export interface Captured {
  /** By key. */
  readonly holders: ReadonlyMap<string, object>;
  /** Objects, which a resume can fill anew. */
  readonly objects: Slot[];
  /** What may have been assigned, but for caches. */
  readonly assigned: Slot[];
}

/** `initialization` is its source. What a function there closes over is older than the run, and not the loop's. */
export function capturedBy(
  made: ReadonlyMap<string, object>,
  initialization: unknown,
): Map<string, Captured> {
  const older = typeof initialization === "function" ? scopesOf(initialization) : [];
  const reached = Array.from(made, ([name, code]) => ({ name, ...reach(name, code, older) }));
  // One function may change what another only reads.
  const all = reached.flatMap((each) => each.habits);
  const changesInPlace = reached.some((each) => each.changesInPlace);
  return new Map(
    reached.map(({ name, slots, holders, ...own }) => {
      const captured: Captured = { holders, objects: [], assigned: [] };
      for (const slot of slots) {
        const { inner, value, fieldOf } = slot;
        const fills = all.flatMap(({ assigned }) => assigned.get(inner) ?? []);
        // Any snippet can reach a field of the variable itself, and what a function hands out.
        const isOpen = fieldOf === name || all.some(({ returned }) => returned.has(inner));
        if (fills.length > 0) {
          const grows = isObject(value) && !isClient(value) && own.habits.some((each) => each.changesInPlace);
          if (grows || !fills.every(Boolean)) captured.assigned.push(slot);
        } else if (isObject(value)) {
          // A table that is only looked up in may be large.
          if (!holderOf(value) && (changesInPlace || isOpen || isIterator(value)))
            captured.objects.push(slot);
        } else if (fieldOf !== undefined && typeof value !== "function") {
          // A field can be assigned without being named. But text that stays as it is may be a secret.
          if (fieldOf === name || (changesInPlace && typeof value !== "string")) captured.assigned.push(slot);
        }
      }
      return [name, captured];
    }),
  );
}

export function isIterator(value: unknown): boolean {
  return (
    isObject(value) &&
    (Symbol.iterator in value || Symbol.asyncIterator in value) &&
    typeof Reflect.get(value, "next") === "function"
  );
}

/** All that a function closes over, itself and through the functions and holders among that. */
function reach(name: string, code: object, older: readonly EnclosingScope[]) {
  const found = new Map<unknown, string>([[code, name]]);
  const holders = new Map<string, object>();
  const slots: Slot[] = [];
  const habits: Habits[] = [];
  /** Functions that may be handed an object, but whose own state is not the loop's. */
  const helpers = new Set<object>();
  const olderValues = new Set(
    older.flatMap(({ description, object }) => (description === "Global" ? [] : Object.values(object))),
  );

  function follow({ key, inner, value }: Slot): void {
    // Where a holder is assigned, a new process has another, and it may begin a long chain.
    const stays = (): boolean => !habits.some(({ assigned }) => assigned.has(inner));
    if (!found.has(value) && (typeof value === "function" || (holderOf(value) && stays())))
      found.set(value, key);
  }

  function enterFunction(each: object, path: string): void {
    habits.push(habitsOf(each));
    const scopes = scopesOf(each);
    // Text runs `with` the loop's variables, which lie outside all that it declares.
    let end = scopes.findIndex(({ description }) => !/^(?:Closure|Block|Catch)/.test(description));
    // A CommonJS module is a closure too.
    if (!holderOf(each) && scopes[end]?.description !== "Module") end -= 1;
    for (const inner of habitsOf(each).names) {
      const at = scopes.findIndex(({ object }) => Object.hasOwn(object, inner));
      const scope = scopes[at];
      if (!scope || scope.description === "Global") continue;
      const [key, value] = [`${path}.${inner}`, scope.object[inner]];
      const isOlder = older.some(
        ({ description, object }) =>
          description === scope.description &&
          Object.hasOwn(object, inner) &&
          Object.is(object[inner], value),
      );
      if (at < end && !isOlder) {
        slots.push({ key, inner, value });
        follow({ key, inner, value });
      } else if (typeof value === "function") helpers.add(value);
    }
  }

  function enterHolder(each: object, path: string, methods: readonly object[]): void {
    holders.set(path, each);
    const fields = [
      ...fieldsOf(each).map(([field, value]) => ({ inner: `.${field}`, value, fieldOf: path })),
      ...hiddenFieldsOf(each).map(([field, value]) => ({ inner: `.${field}`, value })),
    ].flatMap((slot) =>
      isObject(slot.value) && olderValues.has(slot.value) ? [] : { ...slot, key: path + slot.inner },
    );
    slots.push(...fields);
    const own = methods.filter((method) => !found.has(method) && holderOf(method));
    for (const [at, method] of own.entries()) {
      found.set(method, `${path}.${at}`);
      habits.push(habitsOf(method));
    }
    for (const method of methods) helpers.add(method);
    for (const field of fields) {
      if (typeof field.value === "function" && !holderOf(field.value)) helpers.add(field.value);
      else follow(field);
    }
  }

  for (const [each, path] of found as Map<object, string>) {
    if (typeof each === "function") enterFunction(each, path);
    const holder = holderOf(each);
    if (holder) enterHolder(each, path, holder.code);
  }
  const changesInPlace = [...habits, ...Array.from(helpers, habitsOf)].some((each) => each.changesInPlace);
  return { slots, holders, habits, changesInPlace };
}
