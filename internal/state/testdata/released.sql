-- What release 7e41d5e wrote to PostgreSQL 15, with state schema 3, as pg_dump gives it.
CREATE TABLE public.attempts (
    id text NOT NULL,
    pull_request text NOT NULL,
    seq integer NOT NULL,
    at bigint NOT NULL,
    status text NOT NULL,
    doc text NOT NULL
);
CREATE TABLE public.calls (
    account text NOT NULL,
    at bigint NOT NULL,
    calls integer NOT NULL
);
CREATE TABLE public.disclosures (
    id text NOT NULL,
    at bigint NOT NULL,
    usd double precision NOT NULL,
    doc text NOT NULL
);
CREATE TABLE public.drafts (
    id text NOT NULL,
    pull_request text NOT NULL,
    seq integer NOT NULL,
    at bigint NOT NULL,
    status text NOT NULL,
    doc text NOT NULL
);
CREATE TABLE public.good_runs (
    workspace text NOT NULL,
    scheduled boolean NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.leases (
    pull_request text NOT NULL,
    holder text NOT NULL
);
CREATE TABLE public.mergelens_version (
    version integer NOT NULL,
    CONSTRAINT mergelens_version_version_check CHECK ((version > 0))
);
CREATE TABLE public.passes (
    pull_request text NOT NULL,
    id text NOT NULL,
    doc text NOT NULL
);
CREATE TABLE public.pauses (
    subject text NOT NULL,
    until bigint NOT NULL,
    reason text NOT NULL
);
CREATE TABLE public.posts (
    id text NOT NULL,
    pull_request text NOT NULL,
    seq integer NOT NULL,
    at bigint NOT NULL,
    status text NOT NULL,
    doc text NOT NULL,
    suspect text DEFAULT ''::text NOT NULL,
    published text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.pull_requests (
    id text NOT NULL,
    host text NOT NULL,
    user_id text NOT NULL,
    repo_id text NOT NULL,
    number text NOT NULL,
    node_id text NOT NULL,
    repo text NOT NULL,
    account text NOT NULL,
    head text NOT NULL,
    title text NOT NULL,
    url text NOT NULL,
    updated_at bigint NOT NULL,
    retired_at bigint NOT NULL,
    checked_at bigint NOT NULL,
    posted_at bigint DEFAULT 0 NOT NULL,
    answered_at bigint DEFAULT 0 NOT NULL,
    posts_at_withdrawal integer DEFAULT 0 NOT NULL,
    waiting boolean DEFAULT false NOT NULL,
    quiet_since bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.repositories (
    account text NOT NULL,
    host text NOT NULL,
    name text NOT NULL,
    repo_id text NOT NULL,
    workspace text NOT NULL
);
CREATE TABLE public.visits (
    account text NOT NULL,
    name text NOT NULL,
    doc text NOT NULL
);
INSERT INTO public.attempts VALUES ('cpees2zxdxswfc43', 'local "local" "/home/user/shop/.git" "held"', 1, 1798755966821, 'drafted', '{"id":"cpees2zxdxswfc43","head":"dd7d847d73661a36be75cba02ff1d735618ed1af","started_at":"2026-12-31T22:26:06.821721981Z","ended_at":"2026-12-31T22:26:07.319503261Z","outcome":"drafted","origin":{"reviewer":"rules.main","workspace":"1ca28b7de96e4123"}}');
INSERT INTO public.attempts VALUES ('ngl3ufliftgyobwj', 'local "local" "/home/user/shop/.git" "posted"', 1, 1798755965814, 'drafted', '{"id":"ngl3ufliftgyobwj","head":"8bb1c574066b4fdab404ebfda4c7cc73267bcfa3","started_at":"2026-12-31T22:26:05.814389847Z","ended_at":"2026-12-31T22:26:06.281402702Z","outcome":"drafted","origin":{"reviewer":"rules.main","workspace":"1ca28b7de96e4123"}}');
INSERT INTO public.drafts VALUES ('cpees2zxdxswfc43', 'local "local" "/home/user/shop/.git" "held"', 1, 1798755967319, 'edited', '{"id":"cpees2zxdxswfc43","created_at":"2026-12-31T22:26:07.319503261Z","head":"dd7d847d73661a36be75cba02ff1d735618ed1af","merge_base":"3858f26c7fa5d2daf403d21c84f8e996c90c897a","base":"3858f26c7fa5d2daf403d21c84f8e996c90c897a","settings":"cb748df3ae206d3a","status":"edited","previewed":true,"summary":"My own lines were checked for leaked credentials and leftover conflict markers.","findings":[{"path":"held.txt","line":1,"side":"head","severity":"major","title":"Unresolved merge conflict","category":"correctness","comment":"This line is a conflict marker left by a merge or a rebase. Keep the code that is meant to stay, and remove the markers.","id":"be1e63600020010c","rule":"conflict-marker","anchor":{"path":"held.txt","side":"head","start":{"head":1},"end":{"head":1}},"excerpt":[{"head":1,"text":"\u003c\u003c\u003c\u003c\u003c\u003c\u003c HEAD"},{"head":2,"text":"privateWords of held"},{"head":3,"text":"======="}],"placement":"inline"}],"files_read":1,"origin":{"reviewer":"rules.main","workspace":"1ca28b7de96e4123"},"text":{"summary":"**Review of `dd7d847`**: 1 major\n\nMy own lines were checked for leaked credentials and leftover conflict markers.\n\nChecked 1 changed file by rules alone; no model read this change.\n\n_Written for `local` by mergelens, from rules alone._","comments":[{"finding":"be1e63600020010c","anchor":{"path":"held.txt","side":"head","start":{"head":1},"end":{"head":1}},"body":"**[major]** Unresolved merge conflict\n\nThis line is a conflict marker left by a merge or a rebase. Keep the code that is meant to stay, and remove the markers."}]}}');
INSERT INTO public.drafts VALUES ('ngl3ufliftgyobwj', 'local "local" "/home/user/shop/.git" "posted"', 1, 1798755966281, 'sent', '{"id":"ngl3ufliftgyobwj","created_at":"2026-12-31T22:26:06.281402702Z","head":"8bb1c574066b4fdab404ebfda4c7cc73267bcfa3","merge_base":"3858f26c7fa5d2daf403d21c84f8e996c90c897a","base":"3858f26c7fa5d2daf403d21c84f8e996c90c897a","settings":"cb748df3ae206d3a","status":"sent","summary":"The added lines were checked for leaked credentials and leftover conflict markers.","findings":[{"path":"posted.txt","line":1,"side":"head","severity":"major","title":"Unresolved merge conflict","category":"correctness","comment":"This line is a conflict marker left by a merge or a rebase. Keep the code that is meant to stay, and remove the markers.","id":"c71e63600090010c","rule":"conflict-marker","anchor":{"path":"posted.txt","side":"head","start":{"head":1},"end":{"head":1}},"excerpt":[{"head":1,"text":"\u003c\u003c\u003c\u003c\u003c\u003c\u003c HEAD"},{"head":2,"text":"privateWords of posted"},{"head":3,"text":"======="}],"placement":"inline"}],"files_read":1,"origin":{"reviewer":"rules.main","workspace":"1ca28b7de96e4123"},"text":{"summary":"**Review of `8bb1c57`**: 1 major\n\nThe added lines were checked for leaked credentials and leftover conflict markers.\n\nChecked 1 changed file by rules alone; no model read this change.\n\n_Written for `local` by mergelens, from rules alone._","comments":[{"finding":"c71e63600090010c","anchor":{"path":"posted.txt","side":"head","start":{"head":1},"end":{"head":1}},"body":"**[major]** Unresolved merge conflict\n\nThis line is a conflict marker left by a merge or a rebase. Keep the code that is meant to stay, and remove the markers."}]}}');
INSERT INTO public.mergelens_version VALUES (3);
INSERT INTO public.posts VALUES ('iefuyvrnmbcrc36e', 'local "local" "/home/user/shop/.git" "posted"', 1, 1798755966403, 'posted', '{"id":"iefuyvrnmbcrc36e","draft":"ngl3ufliftgyobwj","head":"8bb1c574066b4fdab404ebfda4c7cc73267bcfa3","requests":["bf45ce9511342e73"],"text":{"summary":"**Review of `8bb1c57`**: 1 major\n\nThe added lines were checked for leaked credentials and leftover conflict markers.\n\nChecked 1 changed file by rules alone; no model read this change.\n\n_Written for `local` by mergelens, from rules alone._\n\n[mergelens:v1:8bb1c574066b4fdab404ebfda4c7cc73267bcfa3:iefuyvrnmbcrc36e:2/2::bf45ce9511342e73]: https://github.com/mergelens/mergelens","comments":[{"finding":"c71e63600090010c","anchor":{"path":"posted.txt","side":"head","start":{"head":1},"end":{"head":1}},"body":"**[major]** Unresolved merge conflict\n\nThis line is a conflict marker left by a merge or a rebase. Keep the code that is meant to stay, and remove the markers.\n\n[mergelens:v1:8bb1c574066b4fdab404ebfda4c7cc73267bcfa3:iefuyvrnmbcrc36e:1/2:c71e63600090010c:bf45ce9511342e73]: https://github.com/mergelens/mergelens"}]},"status":"posted","sent_at":"2026-12-31T22:26:06.403454811Z"}', '', '8bb1c574066b4fdab404ebfda4c7cc73267bcfa3');
INSERT INTO public.pull_requests VALUES ('local "local" "/home/user/shop/.git" "held"', 'local', 'local', '/home/user/shop/.git', 'held', '', 'shop', 'local@local', 'dd7d847d73661a36be75cba02ff1d735618ed1af', 'Change held.txt', '', 1798755967466, 0, 1798755967466, 0, 0, 0, true, 0);
INSERT INTO public.pull_requests VALUES ('local "local" "/home/user/shop/.git" "posted"', 'local', 'local', '/home/user/shop/.git', 'posted', '', 'shop', 'local@local', '8bb1c574066b4fdab404ebfda4c7cc73267bcfa3', 'Change posted.txt', '', 1798755966464, 0, 1798755966464, 1798755966403, 0, 0, false, 0);
INSERT INTO public.repositories VALUES ('local@local', 'local', 'shop', '/home/user/shop/.git', '/home/user/.config/mergelens');
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (pull_request, id);
ALTER TABLE ONLY public.disclosures
    ADD CONSTRAINT disclosures_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT drafts_pkey PRIMARY KEY (pull_request, id);
ALTER TABLE ONLY public.good_runs
    ADD CONSTRAINT good_runs_pkey PRIMARY KEY (workspace, scheduled);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (pull_request);
ALTER TABLE ONLY public.mergelens_version
    ADD CONSTRAINT mergelens_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.passes
    ADD CONSTRAINT passes_pkey PRIMARY KEY (pull_request, id);
ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (subject);
ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_pkey PRIMARY KEY (pull_request, id);
ALTER TABLE ONLY public.pull_requests
    ADD CONSTRAINT pull_requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.repositories
    ADD CONSTRAINT repositories_pkey PRIMARY KEY (account, name);
ALTER TABLE ONLY public.visits
    ADD CONSTRAINT visits_pkey PRIMARY KEY (account, name);
CREATE INDEX attempts_by_time ON public.attempts USING btree (at);
CREATE INDEX disclosures_by_time ON public.disclosures USING btree (at);
CREATE INDEX pull_requests_by_address ON public.pull_requests USING btree (host, lower(repo), lower(number));
CREATE INDEX pull_requests_by_repo_id ON public.pull_requests USING btree (host, repo_id);
CREATE INDEX pull_requests_by_update ON public.pull_requests USING btree (updated_at);
CREATE INDEX pull_requests_to_check ON public.pull_requests USING btree (account, checked_at) WHERE (retired_at = 0);
CREATE INDEX pull_requests_unanswered ON public.pull_requests USING btree (posted_at) WHERE ((posted_at > answered_at) AND (retired_at = 0));
CREATE INDEX pull_requests_waiting ON public.pull_requests USING btree (account) WHERE (waiting AND (retired_at = 0));
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pull_request_fkey FOREIGN KEY (pull_request) REFERENCES public.pull_requests(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT drafts_pull_request_fkey FOREIGN KEY (pull_request) REFERENCES public.pull_requests(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.passes
    ADD CONSTRAINT passes_pull_request_fkey FOREIGN KEY (pull_request) REFERENCES public.pull_requests(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_pull_request_fkey FOREIGN KEY (pull_request) REFERENCES public.pull_requests(id) ON DELETE CASCADE;
