import * as assert from "uvu/assert";
import { Timestamp } from "../../../lib/tables/value.ts";
import { failure, onBoth, tableFrom } from "./harness.ts";

for (const { test } of onBoth("time zones")) {
  test("a daily loop crosses a clock change", async ({ python }) => {
    const namespace = await python.enter(`from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones
def show(at): return f"{at:%d %H:%M %z %Z} {at.dst()}"
noon = datetime(2026, 3, 28, 12, tzinfo=ZoneInfo("Europe/Paris"))
twice = datetime(2025, 11, 2, 1, 30, tzinfo=ZoneInfo("US/Eastern"))
others = [datetime(2040, 1, 1, tzinfo=ZoneInfo(key)) for key in ("Australia/Lord_Howe", "Asia/Kolkata", "UTC")]
shown = [*map(show, [noon, noon + timedelta(1), twice, twice.replace(fold=1), *others]), "Asia/Tokyo" in available_timezones()]`);
    assert.equal((await namespace.read(["shown"])).shown, [
      "28 12:00 +0100 CET 0:00:00",
      "29 12:00 +0200 CEST 1:00:00",
      "02 01:30 -0400 EDT 1:00:00",
      "02 01:30 -0500 EST 0:00:00",
      "01 00:00 +1100 +11 0:30:00",
      "01 00:00 +0530 IST 0:00:00",
      "01 00:00 +0000 UTC 0:00:00",
      true,
    ]);
  });

  test("a zoned cell follows its zone's rules", async ({ python }) => {
    const table = tableFrom([
      { at: new Timestamp(BigInt(Date.UTC(2026, 2, 28, 11)) * 10n ** 6n, "Europe/Paris") },
    ]);
    assert.equal(await python.cells("str(row.at.replace(day=29))", table), ["2026-03-29 12:00:00+02:00"]);
  });

  test("an unknown zone is an error", async ({ python }) => {
    const { message } = await failure(() =>
      python.enter("import zoneinfo\nzoneinfo.ZoneInfo('Mars/Olympus')"),
    );
    assert.match(message, /ZoneInfoNotFoundError.*Mars\/Olympus/);
  });

  test.run();
}
