import type { Definition } from "../define-operator.ts";
import { flatten } from "./flatten.ts";
import { product } from "./product.ts";
import { random } from "./random.ts";
import { sample } from "./sample.ts";
import { sleep } from "./sleep.ts";
import { udf } from "./udf.ts";

/** The operators that are there for workflows from Texera. */
export const texeraOperators: readonly Definition[] = [udf, flatten, product, random, sample, sleep];
