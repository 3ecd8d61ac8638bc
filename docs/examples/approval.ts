// dalsegno run approval.ts --store out/approval
//   prints the question and exits with 3. Later, from any process:
// dalsegno run approval.ts --store out/approval --answer 'review={"approved": true}'
import { values } from "dalsegno";

const filler = /\b(really|very|just|quite|basically) /g;
const scoreOf = (text: string) => 1 / (1 + (text.match(filler)?.length ?? 0));

/** A stand-in for a language model, which does not say the same thing twice either. */
function refine(text: string): string {
  const words = text.match(filler) ?? [];
  return text.replace(words[Math.floor(Math.random() * words.length)] ?? "", "");
}

export default values([{ text: "We basically just made the really very slow import quite fast." }])
  .parameters({ passMark: { type: "float", default: 0.3, description: "The score that a text needs" } })
  .loop({
    initialization: ({ table }) => ({ text: table.get(0)!.text }),
    output: ({ text }) => ({ text }),
    body: (draft) => draft.map({ text: ({ row }) => refine(row.text) }),
    resultAs: "better",
    update: ({ better }) => ({ text: better.get(0)!.text }),
    condition: ({ text, passMark }) => scoreOf(text) < passMark,
    collect: "last",
    maxIterations: 10,
  })
  .ask({ approved: "boolean" }, { id: "review" })
  .filter(({ row }) => row.approved, { id: "published" });
