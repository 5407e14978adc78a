//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// stats measures `state stats` over 100,000 reviews. Their rows for statistics come from
// the real migration, which is measured too.
func (t *table) stats(b *testing.B) {
	w := newWorkload(b, 1).reviewed(1, false)
	w.changeState(seedFindings + asVersion6)
	migration, target := t.measure(w, "100,001 posted reviews and 300,00", "state", "stats"), cost{wall: 5 * time.Minute, memory: 100 * megabyte}
	t.add("Upgrade a state of 100,000 reviews, once", migration, target.String(), migration.within(target))

	for _, flags := range []string{"", "-since=1000d", "-target=acme/service-1*", "-target=acme/service-7#107", "-since=30d -target=service-7 -json"} {
		args := append([]string{"state", "stats"}, strings.Fields(flags)...)
		name := fmt.Sprintf("`%s`, 100,000 reviews", strings.Join(args, " "))
		b.Run(name, func(b *testing.B) {
			var runs []cost
			for b.Loop() {
				runs = append(runs, t.measure(w, "dismissed", args...))
			}
			got, target := medians(runs), cost{wall: time.Second}
			t.add(name, got, target.String(), got.within(target))
		})
	}
}

// seedFindings copies the one real review to 100,000 pull requests of 200 repositories, at
// 100 a day. Each has three findings, of 4 severities and 11 categories, and three model runs.
const seedFindings = `
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -100000;
CREATE TEMP TABLE past AS
  WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 100000)
  SELECT n, id AS original, n % 200 AS repository, printf('%s "%s" "r%d" "%d"', host, user_id, n % 200, n + 100) AS copy,
    posted_at - (100001 - n) * 864000 AS past_at,
    strftime('%FT%TZ', (posted_at - (100001 - n) * 864000) / 1000, 'unixepoch') AS sent,
    strftime('%FT%TZ', (posted_at - (100001 - n) * 864000) / 1000 - 60 - n % 3600, 'unixepoch') AS requested
  FROM pull_requests CROSS JOIN counter WHERE posted_at > 0;
CREATE TEMP TABLE three AS SELECT 0 AS i UNION SELECT 1 UNION SELECT 2;
INSERT INTO pull_requests (id, host, user_id, repo_id, number, node_id, repo, account, head, title, url, updated_at, retired_at, checked_at, posted_at)
  SELECT copy, host, user_id, 'r' || repository, n + 100, node_id, 'acme/service-' || repository, account, head, title, url, past_at, past_at, past_at, past_at
  FROM past JOIN pull_requests ON id = original;
INSERT INTO attempts (id, pull_request, seq, at, status, doc)
  SELECT id, copy, seq, past_at, status, doc FROM past JOIN attempts ON pull_request = original;
INSERT INTO drafts (id, pull_request, seq, at, status, doc)
  SELECT id, copy, seq, past_at, status, json_set(doc, '$.findings', json((
    SELECT json_group_array(json_set(doc -> '$.findings[0]', '$.id', 'f' || i, '$.category', 'category-' || ((n + i) % 11),
      '$.severity', '["critical", "major", "minor", "nit"]' ->> ((n / 200 + i) % 4))) FROM three)))
  FROM past JOIN drafts ON pull_request = original;
INSERT INTO posts (id, pull_request, seq, at, status, doc)
  SELECT id, copy, seq, past_at, status, json_set(doc, '$.sent_at', sent, '$.requested_at', requested) FROM past JOIN posts ON pull_request = original;
INSERT INTO disclosures (id, at, usd, doc)
  SELECT d.id || n || '-' || i, past_at, 0.05, json_set(doc, '$.id', d.id || n || '-' || i, '$.at', sent, '$.usage.usd', 0.05,
    '$.address', replace(doc ->> '$.address', 'acme/api#1', 'acme/service-' || repository || '#' || (n + 100)))
  FROM past CROSS JOIN three CROSS JOIN (SELECT * FROM disclosures LIMIT 1) AS d;
PRAGMA journal_mode = WAL;
`

// asVersion6 takes away what the migration to version 7 adds.
const asVersion6 = `
DROP TABLE answers; DROP TABLE conversations; DROP TABLE reviews; DROP TABLE costs; DROP INDEX pull_requests_by_post;
PRAGMA user_version = 6;
`
