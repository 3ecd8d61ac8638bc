import { suite } from "uvu";
import * as assert from "uvu/assert";
import { icebergStore, listTables } from "../../lib/iceberg/index.ts";
import { run } from "../../lib/index.ts";
import { dalsegno } from "../support/dalsegno.ts";
import { type Minio, startMinio } from "../support/minio.ts";
import { withPrograms } from "../support/programs.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { readWithPyiceberg } from "./pyiceberg.ts";
import { testSharing } from "./sharing.ts";
import { failAt, nested, numbers, plain, rejection, visiting } from "./workflows.ts";

const { test, paths } = withPrograms(suite("s3"), ["minio", "pyiceberg"]);
let minio: Minio;
test.before(async () => void (minio = await startMinio(paths.minio)));
test.after(() => minio.stop());

testSharing(test, () => ({ location: minio.newLocation(), s3: minio.s3 }));

test("a failed run resumes, and pyiceberg reads its tables from the bucket", async () => {
  const { s3 } = minio;
  const location = minio.newLocation();
  const store = icebergStore(`${location}/`, { s3, commitEvery: 0 });
  await rejection(run(visiting(5, failAt(3)), { store }));
  assert.equal(plain(await run(visiting(5, failAt(2)), { store })).outputs.end, numbers(5));
  const tables = readWithPyiceberg(paths.pyiceberg, await listTables(location, { s3 }), {
    "s3.endpoint": s3.endpoint,
    "s3.region": s3.region,
    "s3.access-key-id": s3.credentials.accessKeyId,
    "s3.secret-access-key": s3.credentials.secretAccessKey,
    "s3.resolve-region": "false",
  });
  assert.equal(tables["result:end"].rows, numbers(5));
});

test("the command takes the bucket's settings from the environment", async () => {
  const cwd = temporaryFolder({ "w.json": JSON.stringify(nested(2, 2)) });
  const location = minio.newLocation();
  const { status, stdout, stderr } = await dalsegno(["run", "w.json", "--json", "--store", location], {
    cwd,
  });
  assert.equal([status, stderr], [0, ""]);
  assert.equal(JSON.parse(stdout), plain(await run(nested(2, 2))));
  assert.match((await dalsegno(["tables", location])).stdout, `${location}/tables/result-sum-`);
});

test("a missing bucket and a wrong key are told with the address", async () => {
  const { s3 } = minio;
  const failure = async (location: string, options) =>
    (await rejection(run(nested(1, 1), { store: icebergStore(location, { s3: options }) }))).message;
  assert.match(await failure("s3://absent/x", s3), /"s3:\/\/absent\/x\/commits": .*bucket does not exist/);
  const credentials = { ...s3.credentials, secretAccessKey: "not-the-secret" };
  assert.match(await failure(minio.newLocation(), { ...s3, credentials }), /s3:\/\/stores\/.*signature/);
});

test.run();
