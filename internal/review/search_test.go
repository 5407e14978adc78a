package review_test

import "testing"

func TestSearchWithContextAndExclude(t *testing.T) {
	t.Parallel()
	const hit = "edit(0)\n"
	f := newFixture(t,
		files{"a.go": numbered(12), "lib/a_test.go": hit, "lib/vendor/v.go": hit, "web/[id]/p.js": hit, "web/q.ts": hit},
		files{"a.go": edit(numbered(12), 1, 3, 10)})
	f.explore(func(m model) {
		equal(t, m.read("search", args{"pattern": "edit", "context": "2", "exclude": "vendor, *_test.go,web/[id],*.{ts,tsx}"}),
			"== matching lines at the head: 3\n== file \"a.go\"\n1*|edit(1)\n2 |step(2)\n3*|edit(3)\n4 |step(4)\n5 |step(5)\n"+
				"8 |step(8)\n9 |step(9)\n10*|edit(10)\n11 |step(11)\n12 |step(12)\n")
		contains(t, m.read("search", args{"pattern": "edit", "exclude": []string{"lib/", "./a.go"}}), "head: 2")
		m.refused("search", args{"pattern": "edit", "exclude": "*"}, "no file is left")
		m.refused("search", args{"pattern": "edit", "exclude": "["}, "not a valid glob")
		m.refused("search", args{"pattern": "edit", "exclude": 1}, "`exclude` must be a string")
	})
}
