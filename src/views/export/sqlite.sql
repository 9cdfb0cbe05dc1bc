-- Times are nanoseconds since the recording began. SQLite keeps the comments inside a statement,
-- so `.schema` shows them.
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
BEGIN;

CREATE TABLE processes (
  id INTEGER PRIMARY KEY,
  pid INTEGER,
  parent_pid INTEGER,
  host TEXT,
  rank INTEGER, -- NULL outside a job
  command TEXT,
  ending TEXT,
  lost_calls INTEGER
);

CREATE TABLE locations ( -- the innermost frame of your own code
  id INTEGER PRIMARY KEY,
  file TEXT,
  line INTEGER,
  function TEXT,
  module TEXT,
  source TEXT -- the text of the line
);

CREATE TABLE calls (
  id INTEGER PRIMARY KEY, -- in order of entry
  process INTEGER REFERENCES processes,
  tid INTEGER,
  parent INTEGER REFERENCES calls, -- the call in which it was made
  depth INTEGER,
  api TEXT,
  name TEXT,
  begin_ns INTEGER,
  end_ns INTEGER, -- NULL if it never returned
  status TEXT, -- NULL unless it failed
  result TEXT,
  location INTEGER REFERENCES locations,
  args TEXT, -- JSON, by the names in the vendor's header
  duration_ns INTEGER AS (end_ns - begin_ns)
);

CREATE TABLE folded_calls ( -- repeats that were counted in place of being recorded
  process INTEGER REFERENCES processes,
  api TEXT,
  name TEXT,
  result TEXT,
  count INTEGER
);

CREATE TABLE submissions ( -- each launch and copy, once, with or without device times
  call INTEGER REFERENCES calls,
  queue TEXT,
  kind TEXT, -- kernel or copy
  name TEXT, -- a kernel's name, or a copy's direction
  bytes INTEGER
);

CREATE TABLE executions ( -- what the device ran
  call INTEGER REFERENCES calls, -- that submitted it, at the outermost API
  process INTEGER REFERENCES processes,
  queue TEXT,
  kind TEXT, -- kernel, copy, fill or other
  name TEXT,
  bytes INTEGER,
  begin_ns INTEGER,
  end_ns INTEGER,
  duration_ns INTEGER AS (end_ns - begin_ns)
);

CREATE TABLE ranges ( -- what the program marked through NVTX
  process INTEGER REFERENCES processes,
  tid INTEGER, -- of the thread that opened it
  kind TEXT, -- range or mark
  domain TEXT,
  name TEXT,
  depth INTEGER,
  begin_ns INTEGER,
  end_ns INTEGER,
  duration_ns INTEGER AS (end_ns - begin_ns)
);

CREATE TABLE allocations ( -- also buffers and images
  name TEXT, -- as in the log
  kind TEXT, -- device, shared or host
  address TEXT, -- or the handle
  bytes INTEGER,
  made_by INTEGER REFERENCES calls,
  freed_by INTEGER REFERENCES calls
);

CREATE TABLE memory ( -- a row for each change
  process INTEGER REFERENCES processes,
  kind TEXT, -- device, shared or host
  time_ns INTEGER,
  bytes INTEGER -- in use from then on
);

CREATE TABLE findings (
  rule TEXT,
  severity TEXT,
  message TEXT,
  count INTEGER,
  time_ns INTEGER, -- of the first repeat: its call's begin_ns
  call_name TEXT,
  location INTEGER REFERENCES locations
);
