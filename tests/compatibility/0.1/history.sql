-- A database as release 0.1 left it.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.match_epochs (
    match_id bigint NOT NULL,
    epoch integer NOT NULL,
    host text NOT NULL,
    from_host text NOT NULL,
    from_step bigint NOT NULL,
    cause text NOT NULL,
    "time" timestamp with time zone NOT NULL
);
CREATE TABLE public.match_events (
    match_id bigint NOT NULL,
    step bigint NOT NULL,
    ordinal bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    epoch integer NOT NULL,
    x real,
    y real,
    z real,
    voided boolean DEFAULT false NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    actor text,
    target text,
    metadata json
);
CREATE TABLE public.matches (
    id bigint NOT NULL,
    map text NOT NULL,
    game text NOT NULL,
    host text NOT NULL,
    zone text NOT NULL,
    idempotency_key text,
    request text NOT NULL,
    status text DEFAULT 'lobby'::text NOT NULL,
    epoch integer DEFAULT 1 NOT NULL,
    recoveries integer DEFAULT 0 NOT NULL,
    step bigint DEFAULT 0 NOT NULL,
    players integer DEFAULT 0 NOT NULL,
    outbox_step bigint,
    created_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    end_reason text,
    outcome json,
    CONSTRAINT matches_status_check CHECK ((status = ANY (ARRAY['lobby'::text, 'active'::text, 'ended'::text, 'crashed'::text])))
)
WITH (fillfactor='70');
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    "position" bigint,
    match_id bigint NOT NULL,
    sequence bigint NOT NULL,
    step bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    type text NOT NULL,
    player text,
    body json NOT NULL
);
ALTER TABLE public.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.outbox_state (
    id integer NOT NULL,
    last_position bigint NOT NULL,
    webhook_position bigint NOT NULL,
    webhook_sender bigint,
    webhook_lease_ends timestamp with time zone,
    CONSTRAINT outbox_state_id_check CHECK ((id = 1))
);
CREATE TABLE public.player_sessions (
    match_id bigint NOT NULL,
    step bigint NOT NULL,
    ordinal bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    acknowledged_step bigint,
    epoch integer NOT NULL,
    seat integer NOT NULL,
    voided boolean DEFAULT false NOT NULL,
    change text NOT NULL,
    player text NOT NULL,
    address text,
    reason text
);
CREATE TABLE public.tactus_migrations (
    version integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone NOT NULL
);
COPY public.match_epochs (match_id, epoch, host, from_host, from_step, cause, "time") FROM stdin;
\.
COPY public.match_events (match_id, step, ordinal, "time", epoch, x, y, z, voided, type, actor, target, metadata) FROM stdin;
5523850728734414153	7	0	2026-12-25 16:06:38.495+00	1	\N	\N	\N	f	offering	ann	\N	{"shards":7}
\.
COPY public.matches (id, map, game, host, zone, idempotency_key, request, status, epoch, recoveries, step, players, outbox_step, created_at, ended_at, end_reason, outcome) FROM stdin;
5523850728734414153	vault	relic	lone/465a57449c3bee5c	default	\N	{}	ended	1	0	15	0	7	2026-12-25 16:06:38.298+00	2026-12-25 16:06:38.606+00	match_ended	{"shards":80}
\.
COPY public.outbox (id, "position", match_id, sequence, step, "time", type, player, body) FROM stdin;
1	\N	5523850728734414153	2	7	2026-12-25 16:06:38.495+00	offering	ann	{"shards":7}
2	\N	5523850728734414153	-1	15	2026-12-25 16:06:38.606+00	result	\N	{"status":"ended","reason":"match_ended","outcome":{"shards":80}}
\.
COPY public.outbox_state (id, last_position, webhook_position, webhook_sender, webhook_lease_ends) FROM stdin;
1	0	0	\N	\N
\.
COPY public.player_sessions (match_id, step, ordinal, "time", acknowledged_step, epoch, seat, voided, change, player, address, reason) FROM stdin;
5523850728734414153	0	1	2026-12-25 16:06:38.379+00	\N	1	0	f	joined	ann	127.0.0.1:53129	\N
5523850728734414153	15	2	2026-12-25 16:06:38.606+00	16	1	0	f	disconnected	ann	127.0.0.1:53129	match_ended
5523850728734414153	15	3	2026-12-25 16:06:38.606+00	16	1	0	f	left	ann	127.0.0.1:53129	match_ended
\.
COPY public.tactus_migrations (version, name, applied_at) FROM stdin;
1	matches and their history	2026-12-25 16:06:38.232+00
2	the outbox	2026-12-25 16:06:38.238+00
\.
SELECT pg_catalog.setval('public.outbox_id_seq', 2, true);
ALTER TABLE ONLY public.match_epochs
    ADD CONSTRAINT match_epochs_pkey PRIMARY KEY (match_id, epoch);
ALTER TABLE ONLY public.match_events
    ADD CONSTRAINT match_events_pkey PRIMARY KEY (match_id, step, epoch, ordinal);
ALTER TABLE ONLY public.matches
    ADD CONSTRAINT matches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_match_id_sequence_key UNIQUE (match_id, sequence);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.outbox_state
    ADD CONSTRAINT outbox_state_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.player_sessions
    ADD CONSTRAINT player_sessions_pkey PRIMARY KEY (match_id, step, epoch, ordinal);
ALTER TABLE ONLY public.tactus_migrations
    ADD CONSTRAINT tactus_migrations_pkey PRIMARY KEY (version);
CREATE INDEX match_events_by_type ON public.match_events USING btree (match_id, type, step);
CREATE INDEX matches_by_creation ON public.matches USING btree (created_at, id);
CREATE UNIQUE INDEX matches_by_key ON public.matches USING btree (idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX matches_running ON public.matches USING btree (host, id) WHERE (ended_at IS NULL);
CREATE UNIQUE INDEX outbox_by_position ON public.outbox USING btree ("position") WHERE ("position" IS NOT NULL);
CREATE INDEX outbox_unnumbered ON public.outbox USING btree (id) WHERE ("position" IS NULL);
CREATE INDEX player_sessions_by_player ON public.player_sessions USING btree (player, "time") WHERE (change = 'joined'::text);
