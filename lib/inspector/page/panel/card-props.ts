import type { Listing, Place, View } from "../../protocol.ts";
import type { Roster } from "../roster.ts";
import type { Select } from "../selection.ts";

/** What the panel gives each of its cards. */
export interface CardProps {
  readonly roster: Roster;
  readonly view: View;
  /** Whether the run can be steered. */
  readonly isLive: boolean;
  readonly select: Select;
  readonly showIteration: (place: Place | undefined) => void;
  /** How the user wants each loop's iterations listed. */
  readonly listings: readonly Listing[];
  readonly list: (listing: Listing) => void;
}
