package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/testkit/forgetest"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

func nodeID(kind string, id int64) string { return kind + "_" + strconv.FormatInt(id, 10) }

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func unresolved(what string) problem {
	return problem{Type: "NOT_FOUND", Message: "Could not resolve to " + what + "."}
}

func samlProblem() problem {
	return problem{Type: "FORBIDDEN", Message: samlMessage, Extensions: object{"saml_failure": true}}
}

func (c *call) root() object {
	return object{
		"__typename": "Query",
		"viewer":     object{"__typename": "User", "databaseId": c.user.id, "login": c.user.login},
		"search":     c.charged(c.search),
		"node":       c.charged(func(args object) any { return c.node(fmt.Sprint(args["id"])) }),
		"nodes":      c.charged(c.nodes),
		"repository": c.charged(func(args object) any {
			name := fmt.Sprintf("%s/%s", args["owner"], args["name"])
			if r := c.s.repository(name); r != nil {
				return c.repositoryNode(r)
			}
			return unresolved("a Repository with the name '" + name + "'")
		}),
	}
}

func (c *call) node(id string) any {
	if p := forgetest.Find(c.s.pulls, func(p *PullRequest) bool { return !p.repo.deleted && nodeID("PR", p.id) == id }); p != nil {
		return c.pullNode(p)
	}
	if t, ok := c.thread(id); ok {
		return c.threadNode(t)
	}
	return unknownNode(id)
}

func (c *call) nodes(args object) any {
	ids, _ := args["ids"].([]any)
	if len(ids) > 100 {
		return problem{Type: "ARGUMENT_LIMIT", Message: "You may not provide more than 100 node ids."}
	}
	nodes := make([]any, len(ids))
	for i, id := range ids {
		nodes[i] = c.node(fmt.Sprint(id))
	}
	return nodes
}

func unknownNode(id string) problem { return unresolved("a node with the global id of '" + id + "'") }

func (c *call) repositoryNode(r *Repository) any {
	if r.needsSSO {
		return samlProblem()
	}
	return object{
		"__typename": "Repository", "databaseId": r.id, "nameWithOwner": r.name, "isArchived": r.archived,
		"issue": r.issueNode,
		"pullRequest": func(args object) any {
			if p := forgetest.Find(r.pulls, func(p *PullRequest) bool { return p.number == number(args["number"]) }); p != nil {
				return c.pullNode(p)
			}
			return unresolved(fmt.Sprint("a PullRequest with the number of ", args["number"]))
		},
		"pullRequests": func(args object) any {
			if r.costly {
				return tooCostly()
			}
			pulls := filter(r.pulls, func(p *PullRequest) bool { return allows(args["states"], p.state) })
			order, _ := args["orderBy"].(object)
			if order["field"] == "UPDATED_AT" {
				slices.SortStableFunc(pulls, func(a, b *PullRequest) int { return a.updated.Compare(b.updated) })
			}
			if order["direction"] == "DESC" {
				slices.Reverse(pulls)
			}
			return connection(args, pulls, c.pullNode)
		},
	}
}

func (c *call) pullNode(p *PullRequest) any {
	if p.repo.needsSSO {
		return samlProblem()
	}
	reviewNode := func(r *review) any { return c.reviewNode(p, r) }
	return object{
		"__typename": "PullRequest", "id": nodeID("PR", p.id), "number": p.number, "url": p.url(),
		"title": p.title, "body": p.body, "state": p.state, "isDraft": p.draft, "updatedAt": timestamp(p.updated),
		"author": actorNode(author), "additions": p.additions, "deletions": p.deletions,
		"repository":  c.repositoryNode(p.repo),
		"headRefName": p.branch.Name, "headRefOid": p.head, "isCrossRepository": p.fork,
		"baseRefName": cmp.Or(p.target, "main"), "baseRefOid": p.baseAtLastPush,
		"baseRef":        object{"target": object{"oid": p.base()}},
		"labels":         list(p.labels, func(name string) any { return object{"name": name} }),
		"commits":        list([]*PullRequest{p}, c.headNode),
		"reviewRequests": list(p.requests, requestNode("ReviewRequest")),
		"timelineItems": func(args object) any {
			events := filter(p.events, func(e event) bool { return allows(args["itemTypes"], e.kind.itemType) })
			return connection(args, events, func(e event) any { return requestNode(e.kind.typeName)(e.request) })
		},
		"comments":      list(p.comments, func(r *remark) any { return c.remarkNode(p, plainKind, *r) }),
		"reviewThreads": func(args object) any { return connection(args, c.threads(p), c.threadNode) },
		"reviews": func(args object) any {
			login, byAuthor := args["author"].(string)
			return connection(args, filter(p.reviews, func(r *review) bool {
				return c.sees(r) && allows(args["states"], r.state) && (!byAuthor || strings.EqualFold(login, r.author) && !isBot(r.author))
			}), reviewNode)
		},
		"viewerLatestReview": func(object) any {
			for _, r := range slices.Backward(p.reviews) {
				if r.author == c.user.login {
					return reviewNode(r)
				}
			}
			return nil
		},
	}
}

// sees hides a pending review from all but its author.
func (c *call) sees(r *review) bool { return r.state != pending || r.author == c.user.login }

func actorNode(name string) object {
	if strings.Contains(name, "/") {
		return object{"__typename": "Team", "combinedSlug": name}
	}
	if slug, ok := strings.CutSuffix(name, botSuffix); ok {
		return object{"__typename": "Bot", "login": slug}
	}
	return object{"__typename": "User", "login": name}
}

func requestNode(kind string) func(request) any {
	return func(r request) any {
		return object{"__typename": kind, "id": nodeID(kind, r.id), "createdAt": timestamp(r.at), "requestedReviewer": actorNode(r.reviewer)}
	}
}

func (c *call) remarkNode(p *PullRequest, kind remarkKind, r remark) object {
	return object{
		"__typename": kind.typeName, "id": nodeID(kind.typeName, r.id), "url": p.remarkURL(kind, r),
		"fullDatabaseId": strconv.FormatInt(r.id, 10), // a BigInt is a string
		"body":           r.body, "createdAt": timestamp(r.at),
		"author": actorNode(r.author), "viewerDidAuthor": r.author == c.user.login && !isBot(r.author),
		"reactionGroups": func(object) any { return c.reactionGroups(r) },
	}
}

// reactionGroups lists an emoji that nobody has used too, as GitHub does.
func (c *call) reactionGroups(r remark) []any {
	var groups []any
	for emoji, content := range map[providertest.Reaction]string{
		providertest.ThumbsUp: "THUMBS_UP", providertest.ThumbsDown: "THUMBS_DOWN", providertest.Heart: "HEART",
	} {
		same := filter(r.reactions, func(other reaction) bool { return other.emoji == emoji })
		groups = append(groups, object{
			"content": content, "reactors": object{"totalCount": len(same)},
			"viewerHasReacted": slices.Contains(same, reaction{c.user.login, emoji}),
		})
	}
	return groups
}

func (c *call) reviewNode(p *PullRequest, r *review) object {
	node := c.remarkNode(p, reviewKind, r.remark)
	node["state"], node["commit"] = r.state, object{"oid": r.commit}
	node["submittedAt"] = timestamp(r.at)
	if r.state == pending {
		node["submittedAt"] = nil
	}
	node["comments"] = list(r.comments, func(comment *inlineComment) any { return c.commentNode(p, r, comment) })
	return node
}

func (c *call) commentNode(p *PullRequest, r *review, comment *inlineComment) object {
	node := c.remarkNode(p, inlineKind, comment.remark)
	node["state"], node["replyTo"] = "SUBMITTED", nil
	if r.state == pending {
		node["state"] = pending
	}
	if comment.replyTo != nil {
		node["replyTo"] = object{"id": nodeID(inlineKind.typeName, comment.replyTo.id)}
	}
	return node
}
