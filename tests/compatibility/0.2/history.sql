-- A database as release 0.2 left it.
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
    waiting text,
    tags text DEFAULT ''::text NOT NULL,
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
    body json NOT NULL,
    stamp bigint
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
    expired_position bigint DEFAULT 0 NOT NULL,
    expired_mark bigint DEFAULT 0 NOT NULL,
    webhook_post_end bigint DEFAULT 0 NOT NULL,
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
CREATE TABLE public.tactus_additions (
    version integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone NOT NULL
);
CREATE TABLE public.tactus_migrations (
    version integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone NOT NULL
);
CREATE TABLE public.world_copies (
    match_id bigint NOT NULL,
    number bigint NOT NULL,
    reason text NOT NULL,
    epoch integer NOT NULL,
    step bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    map text NOT NULL,
    build bigint NOT NULL,
    map_hash bigint NOT NULL,
    checkpoint bytea NOT NULL
);
CREATE TABLE public.worlds (
    match_id bigint NOT NULL,
    last_copy bigint DEFAULT 0 NOT NULL,
    last_sequence bigint DEFAULT 0 NOT NULL,
    effect_epoch integer DEFAULT 0 NOT NULL,
    effect_step bigint DEFAULT 0 NOT NULL,
    migration_build bigint DEFAULT 0 NOT NULL,
    open_migrations integer DEFAULT 0 NOT NULL
);
COPY public.match_epochs (match_id, epoch, host, from_host, from_step, cause, "time") FROM stdin;
\.
COPY public.match_events (match_id, step, ordinal, "time", epoch, x, y, z, voided, type, actor, target, metadata) FROM stdin;
-5332907318195394591	10	0	2026-12-31 06:37:06.666+00	1	\N	\N	\N	f	fare	ann	\N	{"coins":7}
9115808810468881533	4	0	2026-12-31 06:37:06.998+00	1	\N	\N	\N	f	fare	bob	\N	{"coins":7}
\.
COPY public.matches (id, map, game, host, zone, idempotency_key, request, status, epoch, recoveries, step, players, outbox_step, created_at, ended_at, end_reason, outcome, waiting, tags) FROM stdin;
9115808810468881533	crossing	ferry	lone/50b55b089eb728f5	default	\N	{}	ended	1	0	15	0	4	2026-12-31 06:37:06.862+00	2026-12-31 06:37:07.183+00	match_ended	{"coins":0}	\N	night
-5332907318195394591	harbour	ferry	lone/50b55b089eb728f5	default	\N	{}	active	1	0	189	1	10	2026-12-31 06:37:06.483+00	\N	\N	\N	\N	main
\.
COPY public.outbox (id, "position", match_id, sequence, step, "time", type, player, body, stamp) FROM stdin;
1	\N	-5332907318195394591	2	10	2026-12-31 06:37:06.666+00	fare	ann	{"coins":7}	\N
2	\N	9115808810468881533	2	4	2026-12-31 06:37:06.998+00	fare	bob	{"coins":7}	\N
3	\N	9115808810468881533	-1	15	2026-12-31 06:37:07.183+00	result	\N	{"status":"ended","reason":"match_ended","outcome":{"coins":0}}	\N
\.
COPY public.outbox_state (id, last_position, webhook_position, webhook_sender, webhook_lease_ends, expired_position, expired_mark, webhook_post_end) FROM stdin;
1	0	0	\N	\N	0	0	0
\.
COPY public.player_sessions (match_id, step, ordinal, "time", acknowledged_step, epoch, seat, voided, change, player, address, reason) FROM stdin;
-5332907318195394591	3	1	2026-12-31 06:37:06.549+00	\N	1	0	f	joined	ann	127.0.0.1:36002	\N
9115808810468881533	0	1	2026-12-31 06:37:06.931+00	\N	1	0	f	joined	bob	127.0.0.1:47203	\N
9115808810468881533	15	2	2026-12-31 06:37:07.183+00	15	1	0	f	disconnected	bob	127.0.0.1:47203	match_ended
9115808810468881533	15	3	2026-12-31 06:37:07.183+00	15	1	0	f	left	bob	127.0.0.1:47203	match_ended
\.
COPY public.tactus_additions (version, name, applied_at) FROM stdin;
1	copies of persistent worlds	2026-12-31 06:37:06.406+00
2	outbox cursors and webhook retries	2026-12-31 06:37:06.407+00
3	tags	2026-12-31 06:37:06.407+00
\.
COPY public.tactus_migrations (version, name, applied_at) FROM stdin;
1	matches and their history	2026-12-31 06:37:06.391+00
2	the outbox	2026-12-31 06:37:06.399+00
\.
COPY public.world_copies (match_id, number, reason, epoch, step, "time", map, build, map_hash, checkpoint) FROM stdin;
-5332907318195394591	1	periodic	1	0	2026-12-31 06:37:06.488+00	harbour	5655940894619845576	-5065396183357203699	\\x54434b500200e1b49f64cc2fab2e28b52ffd60e615dd2700fa60a8103680323507ccfcf7adad886a1c205c80f4dce462b6bb8868aaa8504be462dbc4d08cb6c4461149f04b922454a22572a965649b6db2650a5401ce00da004aadb6b5f6adaecab9d2532323cb49f9310a148513a6507e8c80e2dad2cfeffb468d523fbfcf9ad6aa6c7f7ab9319b1f8e4820b21d2f6ceabbe9a4f0c2ccce7855653ab35c2f8ceabbe99ae49a34398b52a57e9f9330b3dc942ab4dc19959e8eacc70bdb525d08923455a6ebe5c6a6ace422c9b0e383ce89169a0069b2e5cc783d2bb3b15ccfe6a78dcacc49939dce0a1515945e4e8aad76f33ba4251685e7c42685d71b0313cbcaeae976bd5e2eac4a319d93b0335e2f0c8c670656664696b3b2a5984e8cec8cd76b0256b603a0aa6866bb305e145d152b2a9e14aaac329dd8ae37d54293b840636359c9a1496141fb5ac0c13269469e02597091468d1a15480349babaf249ddc8783bb35d196f8ad5d4adc78bb2cb955159d3a60ab586d6ebe9c6a6202caa6d70e3d7670f57ed0b0c52001d5b34c9e80485d0a1de198f492fe7a44a3f3b89165999f0e3238a4fd69a49962619b8d5c40258b4965800622b89c5fab48e58acb455c4625d5843ec55a115c45ee5ae5c3dac559db5c35a7dad1cb6ead2ba61abd2560d5b7562cdb05494560c4bd566bdb054b8d5c24e6d5a2becd49d95c24e155927ecd4cd866895b0b6306b84b5b958bbd6e60a61a504ad0f562accea60a56aac0d56eab632d8daa375c1d6eeac0ab646a5865b136c4dc08a603f4aeb81fdfaac06f64b5b0becb75b09ecf7b50ed8af6b15b09f93d6adb5d0aab5e25903ac696bd68ab60258c556acb5076eb55a3fac55abd74ab572ad53ebed6a0394d6279b41c0ba5b0cb8d5c95ea0b236590b77d6b1adf068d56d851b851a6bd84e08b332592f416b6ebd5c97ac04172bd84608b32ad92e446b92edbaad48164291f5c83eb8b31a59079bd622eb00b712d9066dd621cb80d22a64199c5883ec82b415c82ab8b4fe58055fab8fe5aab3f6582e571e9b20b7ee580485561d8be0c29a630fa4ad38d6c0a7f5c61a105b6d6c81456b8d2d805b692c013deb8c25e0b5cad80173d6183be0b67ead00332b8c15605b5feccdcbea626f6e79595bec966d65b15a66d615ab755b556c80396b8a0de0b5a2d82c3deb89cd0aba45048a08bab0dc940859b0aa3eb25d4e8a4d3a86b404ed4971f3106646274f7c868872f44642234518cc381894a992d6120a8a1a80d912d2678db341d256380b64b7bed91f5fab9bf5d1b5b6d91eee98b4b2591d85d6359b03cfaa6671a4ad69f606da8a666d88ad67b6468fd5ccd2c0ad6576c68795cccaf05ac76c0cae55cc7eddd6300be36a05b32f6ceb9775f1ad5e16e7fab6f8d62ecbc2b672d91557eb9655715bb56c0aae35cba2f05ab1ec890f2670eb952dd163b5b224c4d62a3b026d3d5b1169abd986c0b3962d88426b6f3f4c5aa9ec07d729eba16be56d87af956c39ec5629bb216d8db21afaac5036434da8d1346788412498918002892610a1891b908221a221891b12c801da1242c61881111a6926349a7c9359189b032830048bd0f5095c9d317409bd6241b20fc85ff4f6fb6b3cfb96fc8bf2e21320e9ad7ae13351f1f1c9f3f21bbfb76f505bc7027955acd1204989ec92df827cd311f9e402955ff895b0724a07f874a1ae2bafd1540ad90954406622f01ba227168a2007d1f78737485d97f552b7327e2bec4e601dd40c1bb26d1ab8444c4b130287d34c96e11c8271842518010fbc44646405262772be851939a8589186370f
-5332907318195394591	3	stop	1	189	2026-12-31 06:37:09.691+00	harbour	5655940894619845576	-5065396183357203699	\\x54434b500200b29d613512c4e3cc28b52ffd60f7224d77005a0ec53648101067ed0c6315f7e23541feefb31b42cc0779f74027da70d1f7389a488136568fbf21319033b972e1c2a7a8f260c6eb0bb0109a3ffe78c06b9e60a07081659ee0da82f7141db253c202bf033a041ff720027f218f85e67f1ee4afc67eb8ff10f8bfbd55e30fe4ad9aff8ff7e0f6fbf80e877f8fafdaf3bb7d95f31fe0a9a6fc6dcf21f2677b0e5f3f8fdf40fd77fcd49d7feda7ca7e1d2f65f8ab7d8ed7f0fc717c14e39ff6515b3fda67a0fe371eeacf6fe3a1a07f8d7f5af39ffd93f3a7f14e607eb377c2fa677c13965fc63735ffb26712fcc99e49f9c7f826e03ff6cd97007f18bfa4fc5fbc92e02ff64acdc7f2837d12d6efe291c0fc5f8fe4fc5bfcd19a9fc51f41ff156ff4e7f77a23eaafe28db6fe145fc4f8a3f8a2e7dff5892732fcb99ea8ec37f14377fe123f44fd49fcd0d73fe29991bf88674ef9b79ee9fcb57eb9e7cffae5e11fe2976e3f885f36958dffd52b03ff0faf1cfbadf6f04268fe0e2f14f857bdd0d94ff542cd9fc327dffc1b3e79f84f7d322fe9fc357c92e98ffa35f2cff02b991fea57eafff42bddeff46bd9dff4abd5cff4eb90ffd2cff82bfd5cfea49ffa23fd7effd10ffd8d7e35e74ff47761fdcc5faa59f40bfdcad54a7590e091d775ae3a480b9dd79dbfee1c34a53a68b55fe79ea99a245a263f79724d4e941c5a57264520b43e7dca295f9d032ce2d149e3966b337a278ddbe3930ee945f79ed338e6da8cce3de7e6f8ec86fe751d12b7f72c32e4f7e4cb9b46f1a6d2b8a57f0ccd094bbde8f429b7ec7bca99a14507035f30f45ca047f9dc934e89f6e49e53e5eb4ae6de9039ba681f9359377dde2993cd57354a503be910e59d742a070745429a46e9a6d367dcd0d0e890383ee9340e4eba07a7b787f7ec5b1a1a85e2f149a773707a7447ffefb7471727b58b1240c494de3191f4a250bae912869e9d8b726bd4f7f4133ae2b7c2203c0269f6e50989534eb55a5dfcc5138a8cac424d3c29dd1e9d9eb408d1b23995dad13df59827571ef627fda6d3a8dcd2c39aa49994573262a49265702524a5fde999e1a72e8d9a299f54c8f43964e8572d8e6b9eca6cc1bf2a0a52448a029902e40121b4401290745cc949dd5c064e141dfd544891e749c99030d2460c7b71848370382260041466ca6f6b004b83806b16681f10796c433942e438430da16ad0012f614e02a948c1290f0aad35b92b898562639ea8d6c060c40314b1aa9db01e4ec412d2e009038199a21222cedafc3551ad99c0ef8334667f4a0abfd4f04864b203296431aa8442386b642366c83d9b209e396c8103c514a6795b4c336bcabb3730c221816fd65aa8b1ac3aa2c169f1f37a2442028ace9eaa55e1088371ec9c4c92a24e1610f94831fac3d5454d6a240e351250860958544b64786404849a499205cc44598180c6a30d3e6c716b733385cad416c22b0c5cf4d0406742499e120b7c68608c98ba310908c20362c845db1221b809bab02d92a1e1a149d21580195c516faeca2ae8c3c1d49c3226492fc87430bd24d61981914a1b3e7d53341aa8010924ce181301c8ad398182e3911e24ae3625748a6c7cdcbd6082072c1866d1e083452815df605d57971315ec02f9792d5045ad4819c0e8432e48bd603494c371ca36e7cf6d308cd084315d84b63869c1d198d2137c01cbd3d60449c29a33aaaa7daae228af5839c473461046071c2245b471d2c7d0ca03292448b30627f4b655c08a442ac76888c435660aed7869c0c20a0f319a84c9a2558119a99ae9dfd1011be34cda9b19012bd0684c12a10613641a138e1f3dbce0dc487c33429713ac102b60d2e203905c52de073d2273cef0fc011b1c21c59004f2e82c615811284f0a2f3c3ec625c0c8b7e2cf4ca10780a0046222b425faf58307a00882845c8767aa88ae9694005aea5027cad44a1de311c0c427341bdaa2d041a14f81a621995b0e194e2bb82caeab32101041f02582a93c2188d69410948239660a112c626e8ce153400c1c0871a1c08b38687326442caac0e81805829416ccbe6a28ce11db53a603278f865eb6ac05aeb5611bec7352bc414208387e630088820ac227247a74c788097518ede460b38304c43b27bcb02c1784e1b520a48f569d880658f881594db5fa24f0fd0ea8c65005f245605b347c726523f35b791ed49ff077d0fd557eadeca7f23aacfe29af360ec85fcaa731fe511e8dcb3ff837a83f94b7e1f73ff91ad0ff803f53fb059f86f377f2665dbf013f03eb6ff232a47e265fd6fc039face85ff231947f013fb6fe80efc3587f25ff42f903e0c58afebf0f6bfe491e4cea47f22eb0fe23ffd5d5c2f91b79166a7fdfaf80fe04bc97dfcff72aa8ffdea7e0f2eb3d0ac67ffa5d907fde17f91356bff4b9ca7ebc3741f7df7d09ea6ff724c8fc753f22f227f223987eba17e1fc87fc56de3ff75a87bfdc67bdf9a39fd50c71763fed2bddbed3be96ed37edabd53ed3be0eb9bfb4cfb8afb4cf653f699fba8fb4efb77fb40fdd37da5773ee13ed77ed0fed63ed33f7a5f697fbcda27da17de57e72ddaf148149e2e13d855ed588d9b9b042a0323d00492dbd4cbeaa90c1cb3d55abafff260e932005da9a68c035c21922a8430208d051440ce1cd4e559d3ac3bc178b1204c06bcf2018970f7e2302fbfc984f8163604210047d5452c7a8c58725390a553003e14c5e515894071705ca16a568712d1ec56db004e50468c41d09b5b7c22ae3150ffab489c0031e29eb090b80c480d8c6cd8e0a93481b24d25cb5e99346a430cc973c31d832e8b9d3a2704c0415c8e96b71a6c9120d52100832a06c8ab6044991256c1cdfa2f298f0650422c7d91c37182b758f8d9717c62c8e19d2fcb0eae34a5261a0694ed25821d4c7d573ee0fd252832b2e121420924d91ac15b8aa7a8f594a10144341da1f337533f0fc8531a0648b1718341918acb0249c43a2d219d813258e0634d97c7000531d219fa9033cde20d00607448439385a54645b6a569c10d2f780893e291080c18e065b53671af883460a95c8142cf221e80254059fb53d0b742099600071a8e474d8904c3a1bedd458149ca869a01846718e17a52c370cff3c94ed11b200c2a0d91344b10d2f06f063f243b4341c8c0385f3a4f3200b0e340722071b5cf9324285b03c1625e0541c29a205a6454ad6001afd3c3193f4e819d380a4fa6844c71802ccad780a511003884681016da26919ce445826a5e12263a4a9c78e2a5f0061bd21e18407a40a19a5803d20c7c78126510031505780311053b76855851eb5cbdbd5639018fec8e93acb038641066ba202af31885851987f62564b989ab041e1204d125a123b1d9c36d0f81395c2590a5888781039474717093a90d9f1e8c582242388442498e9d3928e91680bb265acca9aa2308875088f06a100a1850b764ad8d011165e50c6a72e8b087ee2645431d256076380111bcc1944e62500327d747405720db5c18c9b359a72dc3f266f1f50998478e4a0d1a982e203c73696a1ee4e81385b68b4c4d963c6aab10f092504468e20503c83809c74508f12868249352d02b94c30b87627623582e1cb8fcacd93c629661740ed9015804ad4151939c27cc1d183013a1b84fd4981b9c252a1a66516d88447004bda3c31b1b027e604083faa707ab0495281d51c3c8819b490215664489bbc138549692ec893064c81406c6a28ed253299401a780402a8f031ef8239362fdba4108e15179c40cc69d4ac0018e26a4079e30a13b978074bd31920aa1982523b0978313ad9a2e68745955594168ca69234394c727bab432139c2d69fabc60eba08622546e651c1b5b7a4e7f538c6812961563028636689510b4b0e4c635bd0f87674a025080108a34ea0e08a56229a92393634bc7d1914429d170a8e6479a1b9b5f55995c0429905e4908d41111b338627ca75f48203abc6059e293642d6b334c13c66960ee2984470e3874f5d0b46127c642589e3f540ff3f549a9bc63276508ed52727b8e97afd53e1e24334ee59e40312a3158fee79a76480004a68c480354f049af98141b14d909b2a57233c8a10acc2204f1da520211ea9969c0245893da990251ede53686723b36f65e741dd27dc77d0ed57d9d7caf6a9ec3aacf6a7ec6ae380dc97b2a731ee47d9d1b8ec0fee37a8fb50761b7efb4ff61ad0fd03f633b57dc19d8673dfc96ed6b56fc03e036bbfc92e436a9fc95ed6dc0fdcc98af697ec3194fb05ec63eb3ee0ee7c7f7718ebbe92fd85721f00bb58d1fedf1ed6dc4fb28349ed23d95d60ed1fd9bfba5a38f78dec2cd4f6fbf615d07d02762fbf7dbe5d05757f6f4fc1655f6f47c1b83fddbb20f7f3f6aef78bec27acf6a53b57d93ede6e826eff6e2f41ddb7db4990d9afdb4744ee13d94730edd3ed229cfb43f6adbcfdb95deb705f6ecf7ab31fddb39a21cef6e3761081fb42762c34fbcf1debfd20fbd5d83edcfe2170ff6db76adc07b25b35f77fec1edcf67dec1d0ef77bec557bf6ddf62ae7fe003bd594fdb69d43e43edbcee16b9fc7be81babf639fbab3bfb64f95edebd8a50cf7d576a9f773ec1a9efb38f628c6fdb43d6a6b1f6dcf40ddbfb143fdd9b7b14341f76bec4f6bf6cff627e73e8ddd09ccbed9ee84b53f636fc2b22f636f6aee97ed4c82fb643b93723fc6de04dc1fdb9b2f01eec3d89794fb2f7625c17db15da9b91fb62761d907db93b0f65dec4860f6bf7624e77e8bfd68cd3e8bfd08babf6237fab3efb51b51f755ec465bfb29f622c67d147bd1b3e8fd133b91e13ed74e54b66f621fbab35f621fa2ee93d887bef647ecccc87d113b73cafed6ce74ee6bedcb3dfb59fbf2703fc4be74db07b12f9bcac6fdab5d19b8ff61578eed5bedcaf73dec4268f63bec4281fb55bbd0d93ed52ed4dce7b027dfec6fd89387fb537b322fe9dcd7b02799f6a3f635723fc3be92d987da57ea1e72a8d1203388282240249a4024181199a1d318800299a129ad1e12800079556898c008c844642221691945e55919031b93100b8c83e3e1d04ac4eec2702e5294c7b429fba0ff456fc3aff14cabf2ef30f169b6f47e0a9f6b8f0f26f304f8e79ee45f2222c7f221a5c96f0efcd5c77d760a56493245c589a86bffc46db5c9592c47933268f607ed18f1c0fdad461f00bdf74c5fa7a6953ff068e2775e55a0781ed0eebdff0dfd4ff8dc273e803f999397b4e03bc087cf30c29009c8558b528f3176afd7084d0071b3df43182e0829a4d88258d909349f4eade90abf1619a774c006ae86f63e0f37590153920a4825bdff06e1c4c94cac5fa537c51b78ac8b9452375bfc557e27b0e9ab590ad94e2b5caeca0f7fc381ec348161411763514f60d04480e148864780eb8bb3b949f2419a62ef4b3006
\.
COPY public.worlds (match_id, last_copy, last_sequence, effect_epoch, effect_step, migration_build, open_migrations) FROM stdin;
-5332907318195394591	3	3	1	21	0	0
\.
SELECT pg_catalog.setval('public.outbox_id_seq', 3, true);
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
ALTER TABLE ONLY public.tactus_additions
    ADD CONSTRAINT tactus_additions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.tactus_migrations
    ADD CONSTRAINT tactus_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.world_copies
    ADD CONSTRAINT world_copies_pkey PRIMARY KEY (match_id, number);
ALTER TABLE ONLY public.worlds
    ADD CONSTRAINT worlds_pkey PRIMARY KEY (match_id);
CREATE INDEX match_events_by_type ON public.match_events USING btree (match_id, type, step);
CREATE INDEX matches_by_creation ON public.matches USING btree (created_at, id);
CREATE UNIQUE INDEX matches_by_key ON public.matches USING btree (idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX matches_running ON public.matches USING btree (host, id) WHERE (ended_at IS NULL);
CREATE UNIQUE INDEX outbox_by_position ON public.outbox USING btree ("position") WHERE ("position" IS NOT NULL);
CREATE INDEX outbox_unnumbered ON public.outbox USING btree (id) WHERE ("position" IS NULL);
CREATE INDEX player_sessions_by_player ON public.player_sessions USING btree (player, "time") WHERE (change = 'joined'::text);
