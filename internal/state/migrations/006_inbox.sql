-- What the forges last showed of the things that need the user. There is no reference
-- to pull_requests: a request has no record until it is reviewed, and a blocked
-- repository or account never has one.
CREATE TABLE listings (
  id           TEXT PRIMARY KEY,
  account      TEXT NOT NULL,
  pull_request TEXT NOT NULL, -- empty unless the forge has shown its ids
  head         TEXT NOT NULL,
  due          TEXT NOT NULL, -- a new draft or post clears it here, and not in the doc
  doc          TEXT NOT NULL,
  description  TEXT NOT NULL
);
CREATE INDEX listings_by_pull_request ON listings (pull_request);
CREATE INDEX listings_due ON listings (account) WHERE due <> '';

-- The head that the user last opened in the inbox.
ALTER TABLE pull_requests ADD COLUMN seen_head TEXT NOT NULL DEFAULT '';

CREATE TABLE seen_files (
  pull_request TEXT NOT NULL REFERENCES pull_requests ON DELETE CASCADE,
  version      TEXT NOT NULL, -- a digest of the file's path and change
  PRIMARY KEY (pull_request, version)
);
