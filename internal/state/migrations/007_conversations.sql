-- The replies that a reviewer has drafted.
CREATE TABLE answers (
  id           TEXT NOT NULL,
  pull_request TEXT NOT NULL REFERENCES pull_requests ON DELETE CASCADE,
  seq          INTEGER NOT NULL,
  at           BIGINT NOT NULL,
  status       TEXT NOT NULL,
  doc          TEXT NOT NULL,
  PRIMARY KEY (pull_request, id)
);

-- What has happened to the findings that were posted on a pull request.
CREATE TABLE conversations (
  pull_request TEXT PRIMARY KEY REFERENCES pull_requests ON DELETE CASCADE,
  doc          TEXT NOT NULL DEFAULT '{}',
  read_at      BIGINT NOT NULL DEFAULT 0,
  updated_at   BIGINT NOT NULL DEFAULT 0,
  head         TEXT NOT NULL DEFAULT '',
  numbers      TEXT NOT NULL DEFAULT '{}', -- of the findings, by id
  -- These follow from the whole record.
  watched      BOOLEAN NOT NULL DEFAULT FALSE,
  closed       BOOLEAN NOT NULL DEFAULT FALSE, -- without a merge, so it can be reopened
  replies      INTEGER NOT NULL DEFAULT 0, -- that are unanswered
  answers      INTEGER NOT NULL DEFAULT 0  -- that wait for the user
);
CREATE INDEX conversations_waiting ON conversations (pull_request) WHERE replies + answers > 0;
CREATE INDEX conversations_closed ON conversations (read_at) WHERE closed;
CREATE INDEX pull_requests_by_post ON pull_requests (account, posted_at) WHERE retired_at = 0;

-- One narrow row for each review, so that statistics need no join and no JSON. The rows
-- of a pull request follow from its record, and are written again with each change of it.
CREATE TABLE reviews (
  pull_request TEXT NOT NULL REFERENCES pull_requests ON DELETE CASCADE,
  account      TEXT NOT NULL,
  repository   TEXT NOT NULL, -- host/name, in lower case
  number       TEXT NOT NULL,
  at           BIGINT NOT NULL,
  posted       BOOLEAN NOT NULL,
  waited       BIGINT NOT NULL, -- milliseconds since the request, 0 if unknown
  teaches      BOOLEAN NOT NULL,
  findings     TEXT NOT NULL -- a line for each
);
CREATE INDEX reviews_by_pull_request ON reviews (pull_request);
CREATE INDEX reviews_by_repository ON reviews (repository);
CREATE INDEX reviews_that_teach ON reviews (at) WHERE teaches;

-- The cost of each disclosure. Unlike a disclosure, it follows a renamed repository.
CREATE TABLE costs (
  id         TEXT PRIMARY KEY,
  account    TEXT NOT NULL,
  repository TEXT NOT NULL,
  number     TEXT NOT NULL,
  at         BIGINT NOT NULL,
  usd        DOUBLE PRECISION NOT NULL,
  estimated  BOOLEAN NOT NULL
);
-- It holds every column that is added up, in the order of the sums.
CREATE INDEX costs_by_repository ON costs (repository, number, at, account, usd, estimated);
