// dalsegno run approval.ts --journal approval.db
//   prints the questions, each with the command that answers it, and exits with 3. Answer from any process,
//   and run it again: no text is refined twice, so what was approved is what is published.
import { step, values } from "dalsegno";

const filler = /\b(really|very|just|quite|basically) /g;
const scoreOf = (text: string) => 1 / (1 + (text.match(filler)?.length ?? 0));

/** A stand-in for a language model, which does not say the same thing twice either. */
const refine = step("refine", (text: string) => {
  const words = text.match(filler) ?? [];
  return text.replace(words[Math.floor(Math.random() * words.length)] ?? "", "");
});

export default values([
  { draft: "We basically just made the really very slow import quite fast." },
  { draft: "Exports are really just very small now." },
])
  .each(
    async ({ draft }, { call, ask }) => {
      let text = draft;
      while (scoreOf(text) < 0.3) text = await call(refine, text);
      const options = { about: { text }, timeout: "48h", otherwise: { approved: false } } as const;
      return { text, ...(await ask({ approved: "boolean" }, options)) };
    },
    { id: "review", concurrency: 2 },
  )
  .filter(({ row }) => row.approved, { id: "published" });
