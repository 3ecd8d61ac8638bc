// The journal's tables. Times are in milliseconds since 1970. Users' text is kept as JSON, since neither database gives
// back every string as it went in; only a job's name, which is checked, is kept as it is.
import { refusal } from "./errors.ts";

/** Each brings a journal to the next format. One that has been released never changes. */
const migrations: readonly ((serial: string) => string)[] = [
  (serial) => `
    create table jobs (
      id ${serial},
      name text not null unique,
      salt text not null,
      status text not null,
      reason text,
      error text,
      -- Goes up whenever the job changes hands. A write under an earlier turn is refused.
      turn integer not null default 0,
      -- The turn in which its last run began, or 0 if that run cannot be continued.
      run integer not null default 0,
      holder text,
      beat double precision,
      -- How many of its processes have died in a row, with no call kept between.
      deaths integer not null default 0,
      -- How many answers it has been given from outside its runs.
      answers integer not null default 0,
      cost double precision not null default 0,
      budget double precision,
      progress text,
      started double precision,
      ended double precision,
      -- Of a served job: its flow, and from when a server is to take it up.
      flow text,
      due double precision
    );
    create index jobs_by_status on jobs (status);
    create index jobs_by_due on jobs (flow, due) where due is not null;

    -- What is too large for a row that every batch of calls updates: a job's "start" and its "result".
    create table attachments (job integer not null, name text not null, saved text not null, primary key (job, name));

    create table steps (
      job integer not null,
      step text not null,
      version text not null,
      source text not null,
      primary key (job, step, version)
    );

    create table entries (
      job integer not null,
      digest text not null,
      -- Tells equal calls apart.
      ordinal integer not null,
      -- Goes up when a result is dropped, so that its key never comes again.
      generation integer not null default 0,
      step text not null,
      version text not null,
      -- Of the call that last used it.
      place text not null,
      run integer not null,
      attempt integer not null,
      iteration double precision,
      kept integer not null default 0,
      made double precision,
      checksum text,
      result text,
      primary key (job, digest, ordinal)
    );
    -- Only calls that have equals pay for these. Their conditions are worded so that a planner with no statistics
    -- can take neither the primary key nor the other index for as good.
    create index entries_by_place on entries (job, digest, place) where ordinal <> 0;
    create index entries_by_run on entries (job, digest, kept, run desc, ordinal) where ordinal <> 0 and run <> 0;

    create table questions (
      id ${serial},
      token text not null unique,
      job integer not null,
      name text not null,
      iteration double precision,
      -- open, answered, expired or withdrawn
      state text not null,
      asked double precision not null,
      expires double precision,
      -- Which of the job's answers from outside it was.
      arrival integer,
      answer text,
      saved text not null
    );
    create index questions_by_state on questions (job, state, expires);
    create index questions_by_name on questions (job, name);
    create index questions_by_arrival on questions (job, arrival) where arrival is not null;
    create index questions_open on questions (id) where state = 'open';

    -- The pieces of a shared run that have gone to another worker. A write under an earlier attempt is refused.
    create table parts (job integer not null, name text not null, attempt integer not null, primary key (job, name));

    -- What workers have taken of quotas and rates. See turns.ts.
    create table turns (
      quota text not null,
      holder text not null,
      number integer not null,
      weight double precision not null,
      per double precision not null,
      -- When its weight stops counting. Null until its call is known to have started.
      expires double precision,
      -- Null once its call has ended.
      beat double precision,
      -- Until when the service wants no call.
      held double precision not null default 0,
      primary key (holder, number, quota)
    );
    create index turns_by_quota on turns (quota);`,
];

export const FORMAT = migrations.length;

/** The SQL that brings a journal from its format to today's. `serial` is a key that is never given out twice. */
export function migrationFrom(format: number, name: string, serial: string): string {
  if (format > FORMAT) {
    throw refusal(
      `the journal "${name}" has format ${format}, and this dalsegno reads up to ${FORMAT}; upgrade dalsegno`,
    );
  }
  return migrations
    .slice(format)
    .map((migration) => migration(serial))
    .join("\n");
}
