import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { JournalView } from "../../journal/protocol.ts";
import { Banner } from "../banner.tsx";
import { Questions } from "../panel/questions.tsx";
import { post } from "../post.ts";
import { useKeys } from "../use-keys.ts";
import { usePolling } from "../use-polling.ts";
import { formatCount } from "../wording.ts";
import { JobCard } from "./job-card.tsx";

/** A run tells its journal of its progress this often. */
const REST_MS = 500;

export function JournalApp(): VNode {
  const [find, setFind] = useState("");
  const { seen, problem } = usePolling(
    find,
    REST_MS,
    async (signal) => (await (await post("view", { find }, signal)).json()) as JournalView,
  );
  const focusOn = (selector: string) => () => document.querySelector<HTMLElement>(selector)?.focus();
  useKeys({ "/": focusOn("[type=search]"), i: focusOn(".inbox :is(input, select)") });
  if (!seen) return <p class="empty">{problem ?? "Loading…"}</p>;
  const { title, jobs, jobCount, questions, unanswered } = seen;

  return (
    <>
      <Banner title={title}>
        <span class="spacer" />
        <input
          type="search"
          placeholder="Find a job  /"
          aria-label="Find a job"
          value={find}
          onInput={({ currentTarget }) => setFind(currentTarget.value)}
        />
      </Banner>
      {problem && <p class="notice tone-paused">{problem} This is the last it said.</p>}
      <main class="journal">
        <section class="jobs" aria-label="Jobs">
          <h2>
            Jobs <span class="quiet">{countOf(jobs.length, jobCount)}</span>
          </h2>
          {jobs.map((job) => (
            <JobCard key={job.job} {...job} />
          ))}
          {jobCount === 0 && (
            <p class="quiet">{find ? "No job is called that." : "This journal has no jobs yet."}</p>
          )}
        </section>
        <section class="inbox" aria-label="Inbox" tabindex={-1}>
          <h2>
            Inbox <span class="quiet">{countOf(questions.length, unanswered)}</span>
          </h2>
          <p class="quiet caption">
            {unanswered === 0 ? (
              "No question is open."
            ) : (
              <>
                <kbd>I</kbd> goes to the first. <kbd>Y</kbd> or <kbd>N</kbd> chooses, and <kbd>Enter</kbd>{" "}
                answers and moves on.
              </>
            )}
          </p>
          <Questions questions={questions} isLive />
        </section>
      </main>
    </>
  );
}

function countOf(shown: number, all: number): string {
  return `${shown < all ? `first ${shown} of ` : ""}${formatCount(all)}`;
}
