// Memory shared with Pyodide's thread. A message between event loops costs more than a typical snippet
// does, so small requests and replies are left here, and each side waits a moment for the other.
import type { Message } from "../protocol.ts";

const SIZE = 64 * 1024;
const [STATE, LENGTH, UNREAD_PRINTS, HEADER_WORDS] = [0, 1, 2, 4];
const HEADER = HEADER_WORDS * 4;
/** `posting` means that the reply is to go through the port, because either side said so. */
const State = { idle: 0, asked: 1, answered: 2, posting: 3 } as const;
/** In place of a length: the request is on the port. */
const POSTED = -1;
/** Waking a thread takes longer than a quick snippet, so both sides watch before they sleep. */
const WATCH_MS = 0.25;
/** The longest that the host's thread sleeps before it goes back to its event loop. */
const BLOCK_MS = 1;
const MOST_RESTS = 255;
const MOST_UNREAD_PRINTS = 64;

export class Mailbox {
  readonly memory: SharedArrayBuffer;
  readonly #words: Int32Array;
  readonly #bytes: Buffer;
  /** Counts requests, so that the interpreter never takes one twice. */
  readonly #asked: Int32Array;
  #taken = 0;
  /** For how many waits this side does not watch, after watching in vain. */
  #rests = 0;
  #restsLeft = 0;

  constructor(memory = new SharedArrayBuffer(SIZE)) {
    this.memory = memory;
    this.#words = new Int32Array(memory, 0, HEADER_WORDS - 1);
    this.#asked = new Int32Array(memory, HEADER - 4, 1);
    this.#bytes = Buffer.from(memory, HEADER);
  }

  /** For the host. Gives the reply, unless that will come through the port. */
  ask(request: Message, post: (request: Message) => void): Message | undefined {
    const words = this.#words;
    if (!this.#write(request)) {
      words[LENGTH] = POSTED;
      post(request);
    }
    Atomics.store(words, STATE, State.asked);
    Atomics.add(this.#asked, 0, 1);
    Atomics.notify(this.#asked, 0);
    this.#waitWhile(words, State.asked, BLOCK_MS);
    const state = Atomics.compareExchange(words, STATE, State.asked, State.posting);
    return state === State.answered ? this.#read() : undefined;
  }

  /** For the interpreter. Blocks until there is a request. */
  take(receive: () => Message): Message {
    while (Atomics.load(this.#asked, 0) === this.#taken) this.#waitWhile(this.#asked, this.#taken, Infinity);
    this.#taken = Atomics.load(this.#asked, 0);
    return this.#words[LENGTH] === POSTED ? receive() : this.#read();
  }

  answer(reply: Message, post: (reply: Message) => void): void {
    const words = this.#words;
    const state = this.#write(reply) ? State.answered : State.posting;
    const wasAwaited = Atomics.compareExchange(words, STATE, State.asked, state) === State.asked;
    Atomics.notify(words, STATE);
    if (!wasAwaited || state === State.posting) post(reply);
  }

  /** Sends the reply the same way as what is printed, to keep their order, and holds a flood back. */
  beforePrint(): void {
    const words = this.#words;
    Atomics.compareExchange(words, STATE, State.asked, State.posting);
    Atomics.notify(words, STATE);
    if (Atomics.add(words, UNREAD_PRINTS, 1) < MOST_UNREAD_PRINTS) return;
    for (let unread; (unread = Atomics.load(words, UNREAD_PRINTS)) > MOST_UNREAD_PRINTS;)
      Atomics.wait(words, UNREAD_PRINTS, unread);
  }

  afterPrint(): void {
    Atomics.sub(this.#words, UNREAD_PRINTS, 1);
    Atomics.notify(this.#words, UNREAD_PRINTS);
  }

  #write({ text, buffers }: Message): boolean {
    if (buffers.length > 0 || text.length * 3 > this.#bytes.length) return false;
    this.#words[LENGTH] = this.#bytes.write(text);
    return true;
  }

  #read(): Message {
    return { text: this.#bytes.toString("utf8", 0, this.#words[LENGTH]), buffers: [] };
  }

  /** Waits while the first word has this value. */
  #waitWhile(words: Int32Array, value: number, milliseconds: number): void {
    if (this.#restsLeft > 0) this.#restsLeft--;
    else if (watch(words, value)) this.#rests >>= 1;
    // Watching is in vain when snippets are slow, and does harm when the other thread needs this core.
    else this.#restsLeft = this.#rests = Math.min(2 * this.#rests + 1, MOST_RESTS);
    Atomics.wait(words, 0, value, milliseconds);
  }
}

/** Whether the first word soon has another value. */
function watch(words: Int32Array, value: number): boolean {
  const until = performance.now() + WATCH_MS;
  do {
    for (let i = 0; i < 200; i++) if (Atomics.load(words, 0) !== value) return true;
  } while (performance.now() < until);
  return false;
}
