package e2e

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/testkit/githubtest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

// A gitSetup is one way in which people have git. Its script leaves a checkout in
// ~/shop, on the branch topic, or else prepares for a pull request on a forge.
type gitSetup struct {
	name, script string

	// These are patterns of what is printed. An empty one stands for a review of
	// exactly the user's own work, and skip leaves the command out.
	review, apply string

	forge   forgeDemands // set for a review of a pull request in place of those two
	command string       // that makes that review, if it is not `review URL`
}

const skip = "-"

// forgeDemands are what a forge's server asks of a client.
type forgeDemands int

const (
	privateCA forgeDemands = iota + 1
	clientCertificate
	gatewayHeaders
)

// prelude has the steps that the scripts share. Every file holds a conflict marker, so
// the findings of the rules name exactly the files that a review covered.
const prelude = `set -e
put() { mkdir -p "$(dirname "$1")"; printf '<<<<<<%s a\n%s\n======%s\nb\n>>>>>>%s b\n' '<' "$1" = '>' >>"$1"; }
commit() { for f; do put "$f"; done; git add -A; git commit -qm "Change $1"; }
theirs() { (export GIT_AUTHOR_EMAIL=colleague@example.invalid; cd ~/"$1"; shift; commit "$@"); }
set_() { git config --global "$@"; }
server() {
	git init -q -b main "$@" ~/server
	git -C ~/server config uploadpack.allowFilter true
	git -C ~/server config uploadpack.allowAnySHA1InWant true
	theirs server top.bad far/deep/old.bad
	theirs server far/second.bad
}
clone() { test -d ~/server || server; git clone -q "$@" "file://$HOME/server" ~/shop; cd ~/shop; }
work() { git checkout -q -b topic "$@"; commit mine.bad; }
plain() { clone; work; }
moved_on() { theirs server far/later.bad; git fetch -q; }
fork() {
	server; git clone -q --bare ~/server ~/fork; theirs server colleague.bad
	git clone -q ~/fork ~/shop; cd ~/shop; git remote add "$1" ~/server; git fetch -q "$1"
	work --no-track "$1/main"
}
# ssh finds its configuration by the user's entry in passwd, and not by HOME.
aliases() {
	mkdir ~/bin; printf "$1" >~/ssh_config
	printf '#!/bin/sh\nexec %s -F ~/ssh_config "$@"\n' "$(command -v ssh)" >~/bin/ssh
	chmod +x ~/bin/ssh; PATH=~/bin:$PATH
}
# This stands in for ssh: it runs the remote's command here.
tunnel() { printf '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n' >~/tunnel; chmod +x ~/tunnel; set_ ssh.variant ssh; }
declare_() { mkdir -p ~/.config/mergelens; printf "$@" >~/.config/mergelens/main.hcl; }
on_github() {
	declare_ 'account "github" "me" { user = "me" }\nreviewer "rules" "usual" {}\nreviewer "rules" "shops" {}
		defaults { reviewer = reviewer.usual }\nrepository "acme/shop" { reviewer = reviewer.shops }\n'
	REVIEWER=
}
with_ca_file() { declare_ 'account "github" "me" {\nuser = "reviewer"\nhost = "%s"\ntoken_env = "TOKEN"\nca_file = "%s"\n}\n' "$FORGE" "$1"; }
set_ user.name me; set_ user.email me@example.invalid
`

// declared is the review under on_github: it has the repository's address and its settings.
const declared = `(?s)"address": "github.com/acme/shop#topic".*"rules.shops"`

// scheduled installs a job while nothing is due, with a stand-in for crontab. Then it
// makes the pull request due, and runs the job as cron would.
const scheduled = `mkdir ~/bin; printf '#!/bin/sh\ntest "$1" = -l && cat ~/table || cat >~/table\n' >~/bin/crontab; chmod +x ~/bin/crontab
	touch ~/table; PATH=~/bin:$PATH; umask 077; echo "$TOKEN" >~/token
	with_trigger() {
		declare_ 'account "github" "me" {\nuser = "reviewer"\nhost = "%s"\ntoken_file = "~/token"\n}\nreviewer "rules" "r" {}
			repository "acme/shop" { trigger = "%s" }\nschedule {\nevery = "15m"\nscheduler = "cron"\n}\n' "$FORGE" "$1"
	}
	with_trigger request; MERGELENS_NOTIFY=0 mergelens apply -auto-approve
	with_trigger open; cd; env -i HOME="$HOME" sh -c "$(cut -d' ' -f6- table)"; mergelens state pull`

func gitSetups() []gitSetup {
	const offline = "is a partial clone, and git could not download.*git fetch"
	return []gitSetup{
		{name: "plain", script: `plain`},

		{name: "blobless", script: `clone --filter=blob:none; work; moved_on`},
		{name: "blobless and sparse", script: `clone --filter=blob:none --sparse; work; moved_on`},
		{name: "treeless", script: `clone --filter=tree:0; work; moved_on`},
		{name: "treeless with a sparse index", script: `clone --filter=tree:0 --sparse; git sparse-checkout set --sparse-index near; work; moved_on`},
		{name: "partial and shallow", script: `clone --filter=blob:none --sparse --depth=1; work`},
		{name: "partial with .gitignore not checked out", script: `server; echo secret.bad >server/.gitignore; theirs server top.bad
			clone --filter=blob:none --no-checkout; git sparse-checkout set --no-cone '/*.bad'; git checkout -q main
			git checkout -q -b topic; put mine.bad; git update-index --add mine.bad; git update-ref HEAD $(git commit-tree -p HEAD -m Mine $(git write-tree --missing-ok))
			put secret.bad`},
		{name: "partial, remote gone", script: `clone --filter=blob:none --sparse; work; rm -rf ~/server`, review: offline, apply: offline},
		{name: "treeless, remote gone", script: `clone --filter=tree:0; work; moved_on; rm -rf ~/server`, review: offline, apply: offline},
		{name: "partial, remote gone, nothing lacking", script: `clone --filter=blob:none; work; rm -rf ~/server`},
		{name: "partial, remote removed", script: `clone --filter=blob:none --sparse; work; git remote remove origin`, review: "names no remote", apply: "names no remote"},
		{name: "partial, second promisor", script: `clone --filter=blob:none --sparse; work; mv ~/server ~/mirror
			git remote add mirror ~/mirror; git config remote.mirror.promisor true`},
		{name: "partial, protocol forbidden", script: `clone --filter=blob:none --sparse; work; set_ protocol.allow never`, review: offline + ".*not allowed", apply: offline},
		{name: "partial, GIT_NO_LAZY_FETCH", script: `clone --filter=blob:none --sparse; work; export GIT_NO_LAZY_FETCH=1`, review: "GIT_NO_LAZY_FETCH", apply: "GIT_NO_LAZY_FETCH"},
		{name: "partial, core.sshCommand and insteadOf", script: `clone --filter=blob:none --sparse; work; tunnel; set_ core.sshCommand ~/tunnel
			git remote set-url origin https://127.0.0.1/server; set_ "url.git@127.0.0.1:$HOME/.insteadOf" https://127.0.0.1/`},
		{name: "partial, GIT_SSH_COMMAND", script: `clone --filter=blob:none --sparse; work; tunnel; export GIT_SSH_COMMAND=~/tunnel
			git remote set-url origin "git@127.0.0.1:$HOME/server"`},
		{name: "partial, fetch settings", script: `clone --filter=blob:none --sparse; work; git tag unpushed; set_ transfer.fsckObjects true
			for k in prune pruneTags writeCommitGraph recurseSubmodules all; do set_ fetch.$k true; done`},

		{name: "fork", script: `fork upstream`},
		{name: "fork, original under another name", script: `fork acme`, apply: skip},
		{name: "fork that is ahead", script: `fork upstream; git push -q origin upstream/main:main; git update-ref refs/remotes/upstream/main main`},
		{name: "fork with commits of its own", script: `fork upstream; git checkout -q main; commit forked.bad; git push -q; git checkout -q topic`},
		{name: "branch pushed to a fork", script: `fork upstream; git remote rename origin me; git remote rename upstream origin; git push -qu me topic`},
		{name: "work pushed to a fork's main", script: `fork upstream; git branch -qu upstream/main; git push -q origin topic:main`, apply: skip},
		{name: "remote to deploy to", script: `plain; git init -q --bare ~/live; git remote add live ~/live; git push -q live topic:main`},

		{name: "ssh alias", script: `plain; on_github; aliases 'Host forge-work\nHostName github.com\n'; git remote set-url origin git@forge-work:acme/shop.git`, review: declared, apply: skip},
		{name: "ssh alias with a port", script: `plain; on_github; aliases 'Host w\nHostName ssh.github.com\n'; git remote set-url origin ssh://git@w:443/acme/shop`, review: declared, apply: skip},
		{name: "ssh.github.com", script: `plain; on_github; aliases ''; git remote set-url origin ssh://git@ssh.github.com:443/acme/shop.git`, review: declared, apply: skip},
		{name: "ssh through a tunnel", script: `plain; on_github; aliases 'Host github.com\nHostName localhost\n'; git remote set-url origin git@github.com:acme/shop`, review: declared, apply: skip},
		{name: "ssh alias of another host", script: `plain; on_github; aliases 'Host w\nHostName other.test\n'; git remote set-url origin w:acme/shop`, review: `"rules.usual"`, apply: skip},
		{name: "insteadOf as a short name", script: `plain; on_github; aliases ''; set_ url.https://github.com/.insteadOf gh:; git remote set-url origin gh:acme/shop`, review: declared, apply: skip},
		{name: "insteadOf to a mirror", script: `plain; on_github; aliases ''; set_ url.git@mirror.test:hub/.insteadOf https://github.com/; git remote set-url origin https://github.com/acme/shop`, review: declared, apply: skip},

		{name: "safe.directory", script: `plain; given_away; set_ safe.directory ~/shop`},
		{name: "safe.directory in the environment", script: `plain; given_away; export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0=~/shop`},
		{name: "safe.directory lacking", script: `plain; given_away; AS_OWNER='-c safe.directory=*'`, review: "add safe.directory", apply: "add safe.directory"},
		{name: "safe.bareRepository", script: `plain; set_ safe.bareRepository explicit`},
		{name: "safe.bareRepository, bare", script: `plain; mv .git ~/bare; cd; rm -rf shop; mv bare shop; cd shop; git config core.bare true
			set_ safe.bareRepository explicit; AS_OWNER=--git-dir=.`, review: skip},
		{name: "protocol.allow", script: `plain; set_ protocol.allow never; set_ protocol.file.allow never; set_ protocol.version 0`},
		{name: "fsckObjects", script: `plain; for k in transfer fetch receive; do set_ $k.fsckObjects true; done`},
		{name: "includeIf", script: `plain; echo secret.bad >~/ignored; git config -f ~/work core.excludesFile ~/ignored; set_ 'includeIf.gitdir:~/shop/.path' ~/work; put secret.bad`},
		{name: "shallow", script: `clone --depth=1; work`},
		{name: "shallow, short of the merge base", script: `plain; theirs server later.bad; git fetch -q --depth=1; git branch -qf main origin/main`, review: "--unshallow", apply: "--unshallow"},
		{name: "worktree", script: `clone; cd; mv shop first; git -C first worktree add -q --detach ~/shop; cd shop; work`},
		{
			name: "with a submodule", script: `server; git init -q lib; theirs lib lib.bad; git -C server -c protocol.file.allow=always submodule -q add ~/lib; theirs server top.bad
			plain; git -c protocol.file.allow=always submodule -q update --init; theirs shop/lib newer.bad; put lib/dirty.bad; set_ submodule.recurse true; set_ diff.submodule diff`,
			review: "reviewed: draft.bad lib mine.bad\n",
		},
		{name: "in a submodule", script: `server; git init -q; git -c protocol.file.allow=always submodule -q add ~/server shop; cd shop; work`},
		{name: "alternates", script: `server; git clone -q --shared server shop; cd shop; work`},
		{name: "SHA-256", script: `server --object-format=sha256; plain`},
		{name: "fsmonitor", script: `plain; printf '#!/bin/sh\nprintf "token\\0"\ntouch ~/shop/monitor-ran\n' >~/monitor; chmod +x ~/monitor; set_ core.fsmonitor ~/monitor`},
		{name: "split index", script: `set_ core.splitIndex true; set_ feature.manyFiles true; plain`},
		{name: "sparse index", script: `clone --sparse; git sparse-checkout set --sparse-index near; work`},
		{name: "autocrlf", script: `set_ core.autocrlf true; plain; set_ core.safecrlf true; touch top.bad`},
		{name: "output settings", script: `plain; moved_on; echo '*.bad diff=odd' >~/attributes; set_ core.attributesFile ~/attributes
			for s in diff.noprefix=true diff.mnemonicPrefix=true diff.external=false diff.odd.textconv=false diff.context=0 diff.renames=copies diff.relative=true \
				diff.algorithm=patience log.showSignature=true color.ui=always status.showUntrackedFiles=no status.showStash=true status.branch=true \
				core.abbrev=4 format.pretty=oneline i18n.logOutputEncoding=UTF-16 grep.patternType=perl; do set_ "${s%%=*}" "${s#*=}"; done`},
		{name: "signing", script: `plain; set_ commit.gpgSign true; set_ gpg.program false; set_ user.useConfigOnly true`},
		{name: "in a hook", script: `plain; export GIT_DIR=.git GIT_WORK_TREE=. GIT_INDEX_FILE=.git/next-index.lock GIT_PREFIX=far/ GIT_CONFIG_PARAMETERS="'color.ui=always'"`},
		{name: "in another repository's hook", script: `plain; export GIT_DIR=~/server/.git GIT_OBJECT_DIRECTORY=~/server/.git/objects`},
		{name: "work tree without .git", script: `plain; mkdir inner; cd inner; export GIT_DIR=~/server/.git GIT_WORK_TREE=$PWD`, review: "GIT_WORK_TREE names", apply: skip},

		{name: "unknown authority", forge: privateCA, review: "TLS certificate of .* is not trusted .*ca_file.*http.sslCAInfo"},
		{name: "sslCAInfo", forge: privateCA, script: `set_ http.sslCAInfo '~/ca.pem'`},
		{name: "sslCAInfo for the host, included", forge: privateCA, script: `git config -f work "http.$FORGE/.sslCAInfo" ~/ca.pem; set_ include.path work`},
		{name: "sslCAInfo for another host", forge: privateCA, script: `set_ http.https://other.test/.sslCAInfo ~/ca.pem`, review: "is not trusted"},
		{name: "sslCAInfo of the current checkout", forge: privateCA, script: `plain; git config http.sslCAInfo ~/ca.pem`, review: "git's global configuration"},
		{name: "sslCAInfo that is gone", forge: privateCA, script: `set_ http.sslCAInfo ~/gone.pem`, review: "gone.pem, which cannot be read"},
		{name: "sslCAPath", forge: privateCA, script: `mkdir certs; cp ca.pem certs; openssl rehash certs || true; set_ http.sslCAPath ~/certs`},
		{name: "GIT_SSL_CAINFO", forge: privateCA, script: `export GIT_SSL_CAINFO=ca.pem`},
		{name: "ca_file", forge: privateCA, script: `(printf '\357\273\277'; sed 's/$/\r/' ca.pem) >saved.pem; with_ca_file '~/saved.pem'`},
		{name: "scheduled, sslCAInfo", forge: privateCA, script: `set_ http.sslCAInfo '~/ca.pem'`, command: scheduled},
		{name: "scheduled, GIT_SSL_CAINFO", forge: privateCA, script: `mkdir here; mv ca.pem here; cd here; export GIT_SSL_CAINFO=ca.pem`, command: scheduled},
		{name: "ca_file that is gone", forge: privateCA, script: `with_ca_file gone.pem`, review: "read ca_file.*gone.pem"},
		{name: "sslVerify", forge: privateCA, script: `set_ http.sslVerify false`, review: "sslVerify=false does not apply.*ca_file"},
		{name: "insteadOf from https to ssh", forge: privateCA, script: `set_ http.sslCAInfo ~/ca.pem; set_ url.git@127.0.0.1:.insteadOf "$FORGE/"; set_ core.sshCommand false; set_ protocol.allow never`},
		{name: "sslCert", forge: clientCertificate, script: `set_ http.sslCAInfo ~/ca.pem; set_ http.sslCert '~/ca.pem'; set_ http.sslKey '~/key.pem'`},
		{name: "sslCert without its key", forge: clientCertificate, script: `set_ http.sslCAInfo ~/ca.pem; set_ http.sslCert ~/ca.pem`, review: "PEM files without a password"},
		{name: "extraHeader", forge: gatewayHeaders, script: `set_ http.sslCAInfo ~/ca.pem
			for h in 'Stray: 1' '' 'Gate-Id: 1' 'Authorization: Basic b3RoZXI6b3RoZXI='; do set_ --add http.extraHeader "$h"; done
			set_ "http.$FORGE.extraHeader" 'Gate-Key: 2'; set_ http.https://other.test.extraHeader 'Stray: 2'`},
	}
}

func TestGitSetups(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the set-ups are shell scripts")
	}
	for _, s := range gitSetups() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.skipIfUnable(t)
			const review = `mergelens review -json ${REVIEWER--reviewer=rules} -skip-tests -skip-lint -skip-arch`
			if s.forge != 0 {
				s.check(t, cmp.Or(s.command, review+` -token-env=TOKEN "$FORGE/$PULL"`), s.review, "mine.bad")
				return
			}
			s.check(t, `put draft.bad; `+review, s.review, "draft.bad mine.bad")
			s.check(t, `declare_ 'account "local" "me" {}\nreviewer "rules" "r" {}\nrepository "shop" { path = "~/shop" }\n'
				mergelens apply -auto-approve; unset GIT_DIR GIT_OBJECT_DIRECTORY; git $AS_OWNER notes --ref=mergelens show topic`, s.apply, "mine.bad")
		})
	}
}

func (s gitSetup) skipIfUnable(t *testing.T) {
	t.Helper()
	if strings.Contains(s.script, "given_away") && os.Getuid() != 0 {
		t.Skip("needs the right to give a folder away")
	}
	if _, err := exec.LookPath("ssh"); err != nil && strings.Contains(s.script, "aliases") {
		t.Skip("needs ssh")
	}
}

// check runs a command after the set-up, in a new home.
func (s gitSetup) check(t *testing.T, command, want, files string) {
	t.Helper()
	if want == skip {
		return
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const refs = `refs() { git $AS_OWNER for-each-ref refs/heads refs/tags refs/remotes 2>&1; }
		given_away() { chown -R 12345 ~/shop; }`
	script := fmt.Sprintf("%s\n%s\n%s\nset +e; before=$(refs)\n(%s)\ntest \"$before\" = \"$(refs)\" && ! test -e monitor-ran", refs, prelude, s.script, command)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	path := folderWithBinary(t) + ":" + os.Getenv("PATH")
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + path, "TMPDIR=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	if s.forge != 0 {
		cmd.Env = append(cmd.Env, s.forge.serve(t, home)...)
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("the set-up failed, or the repository was changed: %v\n%s", err, out)
	}
	var reviewed []string
	for _, match := range regexp.MustCompile(`(?:"path": |Comment on )"(.*?)"`).FindAllSubmatch(out, -1) {
		reviewed = append(reviewed, string(match[1]))
	}
	slices.Sort(reviewed)
	got := fmt.Sprintf("%s\nreviewed: %s\n", out, strings.Join(slices.Compact(reviewed), " "))
	if want = cmp.Or(want, "reviewed: "+files+"\n"); !regexp.MustCompile(want).MatchString(got) {
		t.Errorf("want %q from %s, got:\n%s", want, command, got)
	}
}

// serve puts a stand-in for GitHub with one pull request behind TLS. It writes the
// certificate and its key to home, and returns the variables for the scripts.
func (d forgeDemands) serve(t *testing.T, home string) []string {
	t.Helper()
	forge := githubtest.New(t)
	repo := forge.NewRepository("shop", gittest.Files{"readme": "A shop.\n"})
	conflict := strings.Repeat("<", 7) + " a\na\n" + strings.Repeat("=", 7) + "\nb\n" + strings.Repeat(">", 7) + " b\n"
	pull := repo.Open("Mine", gittest.Files{"mine.bad": conflict})

	proxy := httputil.NewSingleHostReverseProxy(forge.URL)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Gate-Id") + r.Header.Get("Gate-Key") + r.Header.Get("Stray"); d == gatewayHeaders && got != "12" {
			t.Errorf("%s came with the wrong headers: %q", r.URL, got)
		}
		proxy.ServeHTTP(w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if d == clientCertificate {
		server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	}
	server.StartTLS()
	t.Cleanup(server.Close)

	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	for name, block := range map[string]*pem.Block{"ca.pem": {Type: "CERTIFICATE", Bytes: server.Certificate().Raw}, "key.pem": {Type: "PRIVATE KEY", Bytes: key}} {
		if err := os.WriteFile(filepath.Join(home, name), pem.EncodeToMemory(block), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return []string{"FORGE=" + server.URL, "TOKEN=" + forge.Token().Reveal(), fmt.Sprintf("PULL=%s/pull/%s", repo.Name(), pull.Number())}
}
