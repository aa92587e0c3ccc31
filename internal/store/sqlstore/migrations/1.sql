-- Text that comes from users is kept as bytes, so that no collation or character set can alter it.
-- Indexes are written as UNIQUE constraints: only those can be repeated safely in every dialect.

CREATE TABLE IF NOT EXISTS streakd_users (
  id    {{key 128}} NOT NULL PRIMARY KEY,
  state {{bytes}} NOT NULL
) {{clustered}};

CREATE TABLE IF NOT EXISTS streakd_erasures (
  id    {{key 32}} NOT NULL PRIMARY KEY, -- the SHA-256 of the user's id
  state {{bytes}} NOT NULL
) {{clustered}};

CREATE TABLE IF NOT EXISTS streakd_ledger (
  user_id       {{key 128}} NOT NULL,
  number        BIGINT NOT NULL,
  at_ms         BIGINT NOT NULL,
  kind          VARCHAR(16) NOT NULL,
  day           INTEGER NOT NULL, -- 1 is 2000-01-01, and 0 is none
  points        BIGINT NOT NULL,
  make_up_cards BIGINT NOT NULL,
  freezes       INTEGER NOT NULL,
  campaign_id   {{bytes}},
  title         {{bytes}},
  item          {{bytes}},
  reason        {{bytes}},
  actor         {{bytes}},
  PRIMARY KEY (user_id, number)
) {{clustered}};

CREATE TABLE IF NOT EXISTS streakd_receipts (
  user_id  {{key 128}} NOT NULL,
  key_hash {{key 16}} NOT NULL,
  at_ms    BIGINT NOT NULL,
  request  {{bytes}} NOT NULL,
  result   {{bytes}},
  PRIMARY KEY (user_id, key_hash),
  UNIQUE (at_ms, user_id, key_hash)
) {{clustered}};

CREATE TABLE IF NOT EXISTS streakd_deliveries (
  id         {{key 64}} NOT NULL PRIMARY KEY,
  url        {{key 1024}} NOT NULL,
  user_id    {{key 128}} NOT NULL,
  type       VARCHAR(32) NOT NULL,
  body       {{bytes}} NOT NULL,
  due_ms     BIGINT NOT NULL,
  attempts   INTEGER NOT NULL DEFAULT 0,
  last_error {{bytes}},
  UNIQUE (url, due_ms, id),
  UNIQUE (user_id, id)
) {{clustered}};
