// The program that load-sheet.ts starts.
import { openWorkbook } from "./open-workbook.ts";
import { sheetOf } from "./sheet-of.ts";
import type { SheetReply, SheetRequest } from "./sheet.ts";

process.once("message", ({ bytes, sheet }: SheetRequest) => {
  void openWorkbook(bytes)
    .then((workbook) => sheetOf(workbook, sheet))
    .catch((error: Error) => ({ error: error.message }))
    .then((reply: SheetReply) => process.send!(reply));
});
